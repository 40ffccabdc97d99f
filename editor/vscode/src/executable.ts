// Finds the server's executable.

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { commands, window, workspace } from "vscode";

const INSTALL_COMMAND = "pipx install .";

// VS Code withholds an untrusted workspace's value of this setting, since package.json restricts it.
function configuredName(): string {
  return workspace.getConfiguration("irlens").get<string>("path") || "irlens";
}

function candidates(name: string): string[] {
  const expanded = name.replace(/^~(?=[/\\])/, homedir);
  if (path.isAbsolute(expanded)) return [expanded];
  const isBare = path.basename(name) === name;
  const root = workspace.isTrusted ? workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
  const folders = isBare ? (process.env.PATH ?? "").split(path.delimiter) : [root ?? ""];
  return folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.join(folder, name));
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function findExecutable(): string | undefined {
  const suffixes = process.platform === "win32" ? [".exe", ""] : [""];
  return candidates(configuredName())
    .flatMap((file) => suffixes.map((suffix) => file + suffix))
    .find(isExecutable);
}

export async function explainInstallation(): Promise<void> {
  const choice = await window.showErrorMessage(
    `The irlens server was not found. Run "${INSTALL_COMMAND}" in a clone of irlens, or set irlens.path to its executable.`,
    "Open Settings",
    "Try Again",
  );
  if (choice === "Open Settings") await commands.executeCommand("workbench.action.openSettings", "irlens.path");
  if (choice === "Try Again") await commands.executeCommand("irlens.restart");
}
