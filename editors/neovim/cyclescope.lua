-- Registers `cyclescope dap` with nvim-dap.

local M = {}

---@class cyclescope.Options
---@field command? string The binary; `cyclescope` on PATH if left out
---@field filetypes? string[] Where the configurations are offered; `asm` if left out
---@field args? string[] Options for every launch, such as `{ "--machine", "dragon32" }`

---@return string
local function ask_for_program()
  return vim.fn.input("IMAGE or IMAGE:ENTRY: ", "", "file")
end

---@param name string
---@param program string|fun(): string
---@param args? string[]
---@return dap.Configuration
local function configuration(name, program, args)
  return {
    type = "cyclescope",
    request = "launch",
    name = name,
    program = program,
    args = args,
    cwd = "${workspaceFolder}",
    stopOnEntry = true,
  }
end

---@param options? cyclescope.Options
---@return nil
function M.setup(options)
  options = options or {}
  local dap = require("dap")
  dap.adapters.cyclescope = {
    type = "executable",
    command = options.command or "cyclescope",
    args = { "dap" },
  }
  for _, filetype in ipairs(options.filetypes or { "asm" }) do
    dap.configurations[filetype] = vim.list_extend(dap.configurations[filetype] or {}, {
      configuration("cyclescope: this file", "${file}", options.args),
      configuration("cyclescope: another program", ask_for_program, options.args),
    })
  end
end

return M
