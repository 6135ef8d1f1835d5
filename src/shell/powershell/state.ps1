# Saves what carries over, for snapshot.ts to read, and puts it back in a new shell.
$onWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'
$PREFERENCE = '^(\w+Preference|ErrorView|FormatEnumerationLimit|OutputEncoding|PSNativeCommandArgumentPassing)$'
$AUTOMATIC = '^(__ae_.*|_|args|input|foreach|switch|this|Matches|LASTEXITCODE|PWD|MyInvocation|PS(Item|Cmdlet|' +
  'BoundParameters|CommandPath|ScriptRoot|ModuleAutoLoadingPreference))$'
# Objects such as files take a few milliseconds each to save, and the next command waits for it.
$MAX_OBJECTS = 500
# A longer value is saved again only when it is replaced or named, so a change made to it by a function can be missed.
$MAX_RECHECKED_CHARS = 65536
$serialized = @{}

function Get-Items($Drive) { & $list "${Drive}:" }

function ConvertFrom-Field($Field) { [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($Field)) }

# A letter for how to read the rest. Nothing, if the value cannot be saved.
function ConvertTo-Saved($Value) {
  if ($Value -is [scriptblock]) { return "b$Value" }
  if ($Value -is [Collections.IList] -and $Value.Count -gt $MAX_OBJECTS -and
    $Value[0] -isnot [string] -and $Value[0] -isnot [ValueType]) { return }
  $form = if ($Value -is [object[]]) { 'a' } else { 'x' }
  try { $form + [Management.Automation.PSSerializer]::Serialize($Value) } catch { $global:Error.RemoveAt(0) }
}

function Get-SavedVariable($Variable, $Command) {
  $value, $known = $Variable.Value, $serialized[$Variable.Name]
  $mayHaveChanged = -not $known -or -not [object]::ReferenceEquals($known.Value, $value) -or
    $Command.IndexOf("`$$($Variable.Name)", [StringComparison]::OrdinalIgnoreCase) -ge 0 -or
    ($known.Text.Length -lt $MAX_RECHECKED_CHARS -and
      ($value -is [Collections.ICollection] -or $value -is [Management.Automation.PSCustomObject]))
  if ($mayHaveChanged) { $serialized[$Variable.Name] = $known = @{ Value = $value; Text = [string](ConvertTo-Saved $value) } }
  $known.Text
}

function Save-State($Command) {
  $records = [Collections.Generic.List[string]]::new()
  foreach ($entry in [Environment]::GetEnvironmentVariables().GetEnumerator()) {
    $records.AddRange([string[]]('env', $entry.Key, $entry.Value))
  }
  foreach ($variable in Get-Items 'variable') {
    if ($builtIn[$variable.Name] -or $variable.Name -match $AUTOMATIC) { continue }
    $text = Get-SavedVariable $variable $Command
    if ($text) { $records.AddRange([string[]]('var', $variable.Name, $text)) }
  }
  foreach ($function in Get-Items 'function') {
    if ($function.Module) { continue }
    $text = if ($function.CommandType -eq 'Filter') { "f$($function.ScriptBlock.Ast)" } else { "b$($function.Definition)" }
    $records.AddRange([string[]]('function', $function.Name, $text))
  }
  foreach ($alias in Get-Items 'alias') {
    if (-not $alias.ModuleName) { $records.AddRange([string[]]('alias', $alias.Name, $alias.Definition)) }
  }
  foreach ($module in Microsoft.PowerShell.Core\Get-Module) {
    if ($module.Path.StartsWith($PSHOME) -or -not [IO.File]::Exists($module.Path)) { continue }
    $manifest = [IO.Path]::Combine($module.ModuleBase, "$($module.Name).psd1")
    $records.AddRange([string[]]('module', $module.Name, $(if ([IO.File]::Exists($manifest)) { $manifest } else { $module.Path })))
  }
  $fields = foreach ($field in $records) { [Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes($field)) }
  [IO.File]::WriteAllText("$directory/state", ($fields -join ' ') + ' .')
}

function Restore-Definition($Kind, $NameField, $TextField) {
  $name = ConvertFrom-Field $NameField
  if ($null -eq $TextField) { return Remove-Definition $Kind $name }
  $text = ConvertFrom-Field $TextField
  switch ($Kind) {
    'env' { [Environment]::SetEnvironmentVariable($name, $text) }
    'module' { Microsoft.PowerShell.Core\Import-Module $text -Global }
    'alias' { Microsoft.PowerShell.Utility\Set-Alias $name $text -Scope Global -Force -Option AllScope }
    'function' { Restore-Function $name $text }
    'var' { Restore-Variable $name $text }
  }
}

# Source text goes back to the caller: a block made in this module would stay tied to it.
function Restore-Function($Name, $Text) {
  if ($Text[0] -eq 'f') { return $Text.Substring(1) }
  "`${function:global:$($Name -replace '[`{}]', '`$0')} = {$($Text.Substring(1))}"
}

function Restore-Variable($Name, $Text) {
  if ($Text[0] -eq 'b') { return "`${global:$($Name -replace '[`{}]', '`$0')} = {$($Text.Substring(1))}" }
  $value = [Management.Automation.PSSerializer]::Deserialize($Text.Substring(1))
  if ($Text[0] -eq 'a') { $value = @($value) }
  $session.PSVariable.Set("global:$Name", $value)
}

function Remove-Definition($Kind, $Name) {
  if ($Kind -eq 'env') { return [Environment]::SetEnvironmentVariable($Name, [NullString]::Value) }
  if ($Kind -notin 'alias', 'function') { return }
  "Microsoft.PowerShell.Management\Remove-Item -Force -ErrorAction Ignore -LiteralPath '${Kind}:$($Name -replace "'", "''")'"
}
