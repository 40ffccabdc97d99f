// Starts and stops the server.

import { homedir } from "node:os";
import { window, workspace } from "vscode";
import { DidChangeConfigurationNotification, LanguageClient, ShowMessageRequest } from "vscode-languageclient/node";
import { explainInstallation, findExecutable } from "./executable";

export const LANGUAGE = "llvm";

const settings = (): unknown => workspace.getConfiguration().get("irlens");

export class Connection {
  private readonly log = window.createOutputChannel("irlens", { log: true });
  // Each change waits for the one before, so that two servers never run at once.
  private current: Promise<LanguageClient | undefined> = Promise.resolve(undefined);

  client(): Promise<LanguageClient | undefined> {
    return this.current;
  }

  restart(): void {
    this.current = this.stop().then(() => this.start());
  }

  async stop(): Promise<void> {
    await (await this.current)?.dispose().catch((error: Error) => this.log.error(error));
  }

  async sendSettings(): Promise<void> {
    await (await this.current)?.sendNotification(DidChangeConfigurationNotification.type, { settings: settings() });
  }

  private async start(): Promise<LanguageClient | undefined> {
    const command = findExecutable();
    if (!command) {
      void explainInstallation();
      return undefined;
    }
    const client = new LanguageClient(
      "irlens",
      // Outside the workspace, no file of the workspace can be taken for a Python module.
      { command, args: ["serve"], options: { cwd: homedir() } },
      {
        documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: LANGUAGE })),
        initializationOptions: settings,
        outputChannel: this.log,
      },
    );
    try {
      await client.start();
    } catch {
      // The client has told the user why.
      return undefined;
    }
    // A code lens offers up to a dozen places, which are too many for a notification's buttons.
    client.onRequest(ShowMessageRequest.type, async ({ message, actions = [] }) => {
      const items = actions.map((action) => ({ label: action.title, action }));
      return (await window.showQuickPick(items, { title: message }))?.action ?? null;
    });
    return client;
  }
}
