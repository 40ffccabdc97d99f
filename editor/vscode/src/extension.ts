import { commands, Disposable, ExtensionContext, TextEditor, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { Connection, LANGUAGE } from "./connection";
import { explainInstallation } from "./executable";
import { GraphView } from "./graph";
import { registerPreview } from "./preview";
import { PASSES, rewrite } from "./rewrites";

const connection = new Connection();

function moduleCommand(name: string, run: (client: LanguageClient, editor: TextEditor) => Promise<void>): Disposable {
  return commands.registerCommand(`irlens.${name}`, async () => {
    const editor = [window.activeTextEditor, ...window.visibleTextEditors].find(
      (one) => one?.document.languageId === LANGUAGE,
    );
    const client = await connection.client();
    if (!client) return explainInstallation();
    try {
      if (!editor) throw new Error("Open a module first.");
      await run(client, editor);
    } catch (error) {
      // A refusal quotes the user's names, and a notification would make a link of `[text](target)`.
      void window.showErrorMessage(`irlens: ${(error as Error).message.replaceAll("](", "] (")}`);
    }
  });
}

export function activate(context: ExtensionContext): void {
  const graph = new GraphView(connection);
  context.subscriptions.push(
    registerPreview(),
    ...PASSES.map((pass) => moduleCommand(`rewrite.${pass}`, (client, editor) => rewrite(client, editor, pass))),
    moduleCommand("showCallGraph", (client, editor) => graph.show(client, editor, "calls")),
    moduleCommand("showControlFlow", (client, editor) => graph.show(client, editor, "flow")),
    commands.registerCommand("irlens.restart", () => connection.restart()),
    workspace.onDidGrantWorkspaceTrust(() => connection.restart()),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("irlens.path")) connection.restart();
      else if (change.affectsConfiguration("irlens")) void connection.sendSettings();
    }),
  );
  connection.restart();
}

export function deactivate(): Promise<void> {
  return connection.stop();
}
