;;; irlens.el --- LLVM IR through Eglot and irlens  -*- lexical-binding: t -*-

;;; Commentary:

;; Starts irlens in .ll files.  LLVM's own `llvm-mode' is used if it is loaded first.

;;; Code:

(require 'eglot)

(define-derived-mode irlens-mode prog-mode "LLVM"
  "A plain mode for LLVM IR, for where `llvm-mode' is not installed."
  (setq-local comment-start ";")
  (modify-syntax-entry ?\; "<")
  (modify-syntax-entry ?\n ">"))

(add-to-list 'auto-mode-alist '("\\.ll\\'" . irlens-mode) t)
(add-to-list 'eglot-server-programs '((llvm-mode irlens-mode) "irlens" "serve"))
(add-hook 'llvm-mode-hook #'eglot-ensure)
(add-hook 'irlens-mode-hook #'eglot-ensure)

(provide 'irlens)
;;; irlens.el ends here
