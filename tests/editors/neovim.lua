-- Works through a module as a user would, and prints what Neovim showed as JSON.
local given, seen = vim.json.decode(vim.env.SCENARIO), {}

local function wait_for(what, probe)
  local found
  assert(vim.wait(60000, function()
    found = probe()
    return found
  end, 20), "never saw " .. what)
  return found
end

local function line(number)
  return vim.fn.getline(number)
end

local function choose(prefix)
  vim.ui.select = function(items, options, done)
    done(vim.iter(items):find(function(item)
      return vim.startswith(options.format_item(item), prefix)
    end))
  end
end

local function errors()
  return vim.diagnostic.get(0, { lnum = given.line - 1, severity = { min = vim.diagnostic.severity.WARN } })
end

local function work()
  seen.hint = wait_for("a hint", function()
    return vim.iter(vim.lsp.inlay_hint.get({ bufnr = 0 })):find(function(hint)
      return hint.inlay_hint.position.line == given.line - 1
    end)
  end).inlay_hint.label

  vim.fn.cursor(given.line, given.column)
  vim.lsp.buf.hover()
  local window = wait_for("a hover", function()
    return vim.b.lsp_floating_preview
  end)
  seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true), "\n")
  vim.api.nvim_win_close(window, true)

  vim.fn.cursor(given.entry, 1)
  wait_for("a lens", function()
    return #vim.lsp.codelens.get({ bufnr = 0 }) > 0
  end)
  choose("called")
  vim.lsp.codelens.run()
  seen.lens_led_to = wait_for("a jump", function()
    return vim.fn.line(".") ~= given.entry and vim.fn.line(".")
  end)

  vim.ui.open = function(uri)
    seen.graph = vim.uri_to_fname(uri)
    return vim.system({ "true" })
  end
  vim.cmd.IrlensGraph()
  wait_for("a graph", function()
    return seen.graph
  end)

  local sound = line(given.line)
  vim.fn.setline(given.line, given.faulty)
  seen.diagnostic = wait_for("a diagnostic", function()
    return errors()[1]
  end).message
  vim.fn.setline(given.line, sound)
  wait_for("the diagnostic go", function()
    return #errors() == 0
  end)

  local tick = vim.b.changedtick
  vim.fn.cursor(given.line, given.column)
  choose("Rewrite to the stubless ABI")
  vim.lsp.buf.code_action()
  wait_for("the rewrite", function()
    return vim.b.changedtick ~= tick
  end)
  vim.cmd.write()
end

local ok, problem = xpcall(work, debug.traceback)
io.stdout:write(ok and vim.json.encode(seen) or problem)
vim.cmd(ok and "quitall!" or "cquit")
