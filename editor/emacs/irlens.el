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

(defun irlens-graph (&optional flow)
  "Open the call graph around this function in a browser.
With the prefix argument FLOW, open its control flow."
  (interactive "P")
  (let ((uri (plist-get (eglot--TextDocumentIdentifier) :uri))
        (line (1- (line-number-at-pos nil t))))
    (jsonrpc-request (or (eglot-current-server) (user-error "Eglot is not running here"))
                     :workspace/executeCommand
                     (list :command "irlens.openGraph" :arguments (vector uri line (if flow "flow" "calls")))
                     :timeout 120)))

(add-to-list 'auto-mode-alist '("\\.ll\\'" . irlens-mode) t)
(add-to-list 'eglot-server-programs '((llvm-mode irlens-mode) "irlens" "serve"))
(add-hook 'llvm-mode-hook #'eglot-ensure)
(add-hook 'irlens-mode-hook #'eglot-ensure)

(provide 'irlens)
;;; irlens.el ends here
