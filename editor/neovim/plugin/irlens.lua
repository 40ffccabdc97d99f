-- Neovim takes some .ll files for lex.
vim.filetype.add({ extension = { ll = "llvm" } })
vim.lsp.enable("irlens")
