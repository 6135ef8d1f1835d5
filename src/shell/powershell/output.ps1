# Turns a command's objects and errors into plain lines.
$screen = [Console]::Out
# Tables and lists are cut or wrapped at this width. Wider makes each row slower to lay out.
$WIDTH = 4096
# Format-Wide fills whatever width it is given.
$SPREAD_WIDTH = 250

# Programs keep the terminal as their output only when the next command in the pipeline has this name.
function Out-Default {
  process {
    if ($_ -is [string]) {
      if ($script:formatter) { Complete-Formatting }
      $screen.WriteLine($_)
    } elseif ($_ -is [int] -or $_ -is [long]) {
      if ($script:formatter) { Complete-Formatting }
      $screen.WriteLine([string]$_)
    } elseif ($_ -is [Management.Automation.ErrorRecord]) {
      Complete-Formatting
      Write-ErrorRecord $_
    } elseif ($null -ne $_) {
      Write-Object $_
    }
  }
}

# Each kind of object gets its own table: in another's columns it would be an empty row.
function Write-Object($Object) {
  $shape = $Object.PSTypeNames[0] -replace '(?<=\.Internal\.Format)\..*|(?<=^System\.IO)\.(File|Directory)Info$'
  if ($Object -is [Management.Automation.PSCustomObject]) { $shape += $Object.PSObject.Properties.Name -join ',' }
  if ($shape -ne $script:formatterShape) { Complete-Formatting }
  if (-not $script:formatter) {
    $columns = if ("$($Object.shapeInfo)" -like '*WideViewHeaderInfo') { $SPREAD_WIDTH } else { $WIDTH }
    $script:formatter = { Microsoft.PowerShell.Utility\Out-String -Stream -Width $columns }.GetSteppablePipeline()
    $script:formatterShape = $shape
    $formatter.Begin($true)
  }
  foreach ($line in $formatter.Process($Object)) { $screen.WriteLine($line.TrimEnd()) }
}

# A table holds back its first rows to measure its columns.
function Complete-Formatting {
  $ending, $script:formatter = $script:formatter, $null
  if ($ending) { foreach ($line in $ending.End()) { $screen.WriteLine($line.TrimEnd()) } }
}

function Write-ErrorRecord($Record) {
  if ($Record.FullyQualifiedErrorId -like 'NativeCommandError*') { return $screen.WriteLine("$Record") }
  $origin = $Record.InvocationInfo
  $name = if ($Record.CategoryInfo.Activity) { $Record.CategoryInfo.Activity } else { 'Error' }
  if ($name -eq 'Read-Input') { $name = 'Read-Host' }
  $place = if ($origin.ScriptName -and -not $origin.ScriptName.StartsWith($directory)) {
    " ($($origin.ScriptName):$($origin.ScriptLineNumber))"
  } elseif (-not $origin.ScriptName -and $origin.ScriptLineNumber -gt 1) {
    " (line $($origin.ScriptLineNumber))"
  }
  $screen.WriteLine("${name}: $Record$place")
}

function Write-ParseErrors($Problems) {
  foreach ($problem in $Problems) {
    $at = $problem.Extent
    $screen.WriteLine("ParserError: $($problem.Message) (line $($at.StartLineNumber), column $($at.StartColumnNumber))")
  }
}
