# Runs one command in the global scope. It is a file so that `exit` ends only this, and a loop so that `break` does.
Microsoft.PowerShell.Core\Set-StrictMode -Off
do {
  if ($__ae_run.Lines) { $__ae_run.Lines | . $__ae_run.Block } else { . $__ae_run.Block }
} while ($false)
$__ae_run.Exited = $false
