-- Quasar in Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/, and put blazar on the PATH.
vim.filetype.add({ extension = { q = "quasar" } })

vim.lsp.config("blazar", {
  cmd = { "blazar", "lsp" },
  filetypes = { "quasar" },
  root_dir = function(buffer, use) use(vim.fs.root(buffer, ".git") or vim.fn.getcwd()) end,
})
vim.lsp.enable("blazar")

vim.api.nvim_create_autocmd("FileType", {
  pattern = "quasar",
  callback = function() vim.bo.commentstring = "% %s" end,
})

vim.api.nvim_create_autocmd("Syntax", {
  pattern = "quasar",
  -- Scheduled, since Neovim's own handler of this event clears the syntax.
  callback = vim.schedule_wrap(function(event)
    vim.api.nvim_buf_call(event.buf, function()
      vim.cmd([[
        syntax keyword Statement function reduction where import type class print syncthreads __kernel__ __device__
        syntax keyword Statement if elseif else for while repeat until match with try catch break continue return
        syntax keyword Statement end endfunction endif endfor endwhile endmatch endtype endtry
        syntax keyword Constant true false null nullptr
        syntax match Number /\<\d\w*/
        syntax match String /"[^"]*"/
        syntax match Comment /%.*/
      ]])
    end)
  end),
})
