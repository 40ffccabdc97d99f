;;; Prints the hover at point, and asks for the graph.  -*- lexical-binding: t -*-

;; Eglot connects after the next command, and batch mode runs none.
(run-hooks 'post-command-hook)

(let (shown)
  (with-timeout (60 (error "No hover"))
    (while (not (eglot-managed-p)) (accept-process-output nil 0.05))
    (set-window-buffer nil (current-buffer))
    (eglot-hover-eldoc-function (lambda (text &rest _) (setq shown text)))
    (while (not shown) (accept-process-output nil 0.05)))
  (princ shown))

(irlens-graph)
