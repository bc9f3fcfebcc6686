/** Claude Code's tools that run a shell's line. */
export const SHELL_TOOLS: readonly string[] = ['Bash', 'PowerShell', 'Monitor'];
