# For 64-bit Windows PowerShell 5.1. Each line of input is a pid, or 0. The answer is a line for each process, then
# `end`: pid, parent, creation time, processor time, whether it shares that pid's console, and name.
# It asks the kernel, as .NET's Process class does, since a query of WMI would slow every command.
$ErrorActionPreference = 'Stop'
Add-Type -TypeDefinition '
using System;
using System.IO;
using System.Runtime.InteropServices;

public static class ProcessTable {
  [DllImport("kernel32.dll")] static extern bool FreeConsole();
  [DllImport("kernel32.dll")] static extern bool AttachConsole(int pid);
  [DllImport("kernel32.dll")] static extern int GetConsoleProcessList([Out] int[] pids, int length);
  [DllImport("ntdll.dll")] static extern int NtQuerySystemInformation(int kind, IntPtr buffer, int size, out int needed);

  const int ProcessInformation = 5, TooSmall = unchecked((int)0xC0000004);
  // Offsets in SYSTEM_PROCESS_INFORMATION.
  const int Created = 32, User = 40, Kernel = 48, NameBytes = 56, Name = 64, Pid = 80, Parent = 88;
  const long MillisecondsBefore1970 = 11644473600000;
  static int size = 1 << 20;
  static IntPtr buffer = Marshal.AllocHGlobal(size);

  public static void Serve(int self) {
    var reader = new StreamReader(Console.OpenStandardInput());
    var writer = new StreamWriter(Console.OpenStandardOutput());
    for (string line; (line = reader.ReadLine()) != null; writer.Flush()) {
      Write(writer, Attached(int.Parse(line)), self);
      writer.WriteLine("end");
    }
  }

  static int[] Attached(int leader) {
    var pids = new int[4096];
    FreeConsole();
    int count = leader != 0 && AttachConsole(leader) ? GetConsoleProcessList(pids, pids.Length) : 0;
    FreeConsole();
    Array.Resize(ref pids, count);
    return pids;
  }

  static void Write(TextWriter writer, int[] attached, int self) {
    int status, needed;
    while ((status = NtQuerySystemInformation(ProcessInformation, buffer, size, out needed)) == TooSmall) {
      buffer = Marshal.ReAllocHGlobal(buffer, (IntPtr)(size *= 2));
    }
    IntPtr row = buffer;
    for (int next = -1; status == 0 && next != 0; row += next) {
      next = Marshal.ReadInt32(row);
      int pid = Marshal.ReadInt32(row, Pid);
      if (pid == 0 || pid == self) continue;
      writer.WriteLine("{0} {1} {2} {3} {4} {5}", pid, Marshal.ReadInt32(row, Parent),
        Marshal.ReadInt64(row, Created) / 10000 - MillisecondsBefore1970,
        Marshal.ReadInt64(row, User) + Marshal.ReadInt64(row, Kernel),
        Array.IndexOf(attached, pid) < 0 ? 0 : 1, NameOf(row));
    }
  }

  static string NameOf(IntPtr row) {
    IntPtr text = Marshal.ReadIntPtr(row, Name);
    return text == IntPtr.Zero ? "" : Marshal.PtrToStringUni(text, Marshal.ReadInt16(row, NameBytes) / 2);
  }
}'
[ProcessTable]::Serve($PID)
