# For Windows PowerShell 5.1. Each line of input is a pid, or 0. The answer is a line for each process, then `end`:
# pid, parent, creation time, processor time, whether it shares that pid's console, and name.
$ProgressPreference = 'SilentlyContinue'
$ErrorActionPreference = 'SilentlyContinue'
$reader = [IO.StreamReader]::new([Console]::OpenStandardInput())
$writer = [IO.StreamWriter]::new([Console]::OpenStandardOutput())
$kernel = Add-Type -Name Kernel -PassThru -MemberDefinition '
  [DllImport("kernel32.dll")] public static extern bool FreeConsole();
  [DllImport("kernel32.dll")] public static extern bool AttachConsole(uint pid);
  [DllImport("kernel32.dll")] public static extern uint GetConsoleProcessList([Out] uint[] pids, uint length);'
$query = 'SELECT ProcessId, ParentProcessId, CreationDate, KernelModeTime, UserModeTime, Name FROM Win32_Process'

while ($line = $reader.ReadLine()) {
  $attached = @()
  if ($kernel -and $line -ne '0') {
    $null = $kernel::FreeConsole()
    if ($kernel::AttachConsole([uint32]$line)) {
      $list = [uint32[]]::new(4096)
      $count = $kernel::GetConsoleProcessList($list, $list.Length)
      $null = $kernel::FreeConsole()
      if ($count) { $attached = $list[0..($count - 1)] }
    }
  }
  foreach ($each in Get-CimInstance -Query $query) {
    if (-not $each.CreationDate -or $each.ProcessId -eq $PID) { continue }
    $created = ([DateTimeOffset]$each.CreationDate).ToUnixTimeMilliseconds()
    $ticks = [uint64]$each.KernelModeTime + [uint64]$each.UserModeTime
    $shares = [int]($attached -contains $each.ProcessId)
    $writer.WriteLine(($each.ProcessId, $each.ParentProcessId, $created, $ticks, $shares, $each.Name) -join ' ')
  }
  $writer.WriteLine('end')
  $writer.Flush()
}
