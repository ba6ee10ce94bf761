-- A person's session in Neovim, with its own commands. What they see is printed as JSON.
local seen = { messages = {} }
vim.notify = function(text) table.insert(seen.messages, text) end
vim.lsp.handlers["window/showMessage"] = function(_, said) vim.notify(said.message) end

local function await(what, condition)
  local value
  assert(vim.wait(60000, function() value = condition() return value end, 20), "never happened: " .. what)
  return value
end

local function await_server()
  await("the server attaches", function() return vim.lsp.get_clients({ bufnr = 0 })[1] end)
end

local function edit(file)
  vim.cmd.edit(file)
  await_server()
end

local function diagnostics(count)
  await(count .. " diagnostics", function() return #vim.diagnostic.get(0) == count end)
  return vim.tbl_map(function(one)
    local line = vim.fn.getline(one.lnum + 1)
    return { vim.diagnostic.severity[one.severity], line:sub(one.col + 1, one.end_col), one.message }
  end, vim.diagnostic.get(0))
end

local function act(title, range)
  vim.lsp.buf.code_action({
    range = range,
    apply = true,
    filter = function(action) return vim.startswith(action.title, title) end,
  })
end

local function await_file(ending)
  await(ending .. " opens", function() return vim.endswith(vim.api.nvim_buf_get_name(0), ending) end)
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), "\n")
end

edit("pay.py")
vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split(vim.env.RETRYING, "\n", { trimempty = true }))
seen.redo = diagnostics(1)

edit("pool.py")
vim.api.nvim_buf_set_lines(0, 0, 0, false, { "# Größe 😀", "" })
vim.api.nvim_win_set_cursor(0, { 8, 4 })
vim.lsp.buf.hover()
local float = await("a hover", function() return vim.b.lsp_floating_preview end)
seen.hover = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(float), 0, -1, false)
vim.api.nvim_win_close(float, true)
act("Open the commit")
seen.commit = await_file(".diff")

edit("pool.py")
vim.api.nvim_buf_set_lines(0, 3, 4, false, { '    return Driver(settings.url, name="é😀", size=100)' })
seen.decision = diagnostics(1)
vim.api.nvim_win_set_cursor(0, { 4, 4 })
act("Confirm")
diagnostics(0)

act("Record a decision", { start = { 8, 0 }, ["end"] = { 9, 8 } })
await_file(".md")
await_server()
vim.cmd("normal! ASkip empty batches")
vim.cmd.write()
await("the entry is recorded", function() return #seen.messages == 2 end)
seen.servers = #vim.lsp.get_clients()
io.stdout:write(vim.json.encode(seen))
