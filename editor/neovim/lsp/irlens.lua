return {
  cmd = { "irlens", "serve" },
  filetypes = { "llvm" },
  root_markers = { "irlens.toml", ".git" },
  on_attach = function(client, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    vim.lsp.codelens.enable(true, { bufnr = buffer })
    vim.api.nvim_buf_create_user_command(buffer, "IrlensGraph", function(command)
      local arguments = { vim.uri_from_bufnr(buffer), vim.fn.line(".") - 1, command.fargs[1] }
      client:exec_cmd({ title = "Open the graph", command = "irlens.openGraph", arguments = arguments })
    end, {
      desc = "Open the graph around this function in a browser",
      nargs = "?",
      complete = function()
        return { "calls", "flow" }
      end,
    })
  end,
}
