// Shows the server's graph page beside the editor, and follows its clicks into the IR.

import { ProgressLocation, TextEditor, ViewColumn, WebviewPanel, window } from "vscode";
import { LanguageClient, Location } from "vscode-languageclient/node";
import { Connection } from "./connection";

export class GraphView {
  private panel: WebviewPanel | undefined;
  private column = ViewColumn.One;

  constructor(private readonly connection: Connection) {}

  async show(client: LanguageClient, editor: TextEditor, mode: "calls" | "flow"): Promise<void> {
    const uri = client.code2ProtocolConverter.asUri(editor.document.uri);
    const page = await window.withProgress({ location: ProgressLocation.Window, title: "Drawing the graph" }, () =>
      client.sendRequest<string>("irlens/graphPage", { uri, line: editor.selection.active.line, mode }),
    );
    this.column = editor.viewColumn ?? ViewColumn.One;
    this.panel ??= this.open();
    // VS Code skips a page that equals the last, though the user may have moved on within it.
    this.panel.webview.html = "";
    this.panel.webview.html = page;
    this.panel.reveal(undefined, true);
  }

  private open(): WebviewPanel {
    const panel = window.createWebviewPanel(
      "irlens.graph",
      "irlens graph",
      { viewColumn: ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] },
    );
    panel.onDidDispose(() => (this.panel = undefined));
    panel.webview.onDidReceiveMessage((place: object) => this.reveal(place));
    return panel;
  }

  private async reveal(place: object): Promise<void> {
    const client = await this.connection.client();
    const found = await client?.sendRequest<Location | null>("irlens/graphLocation", place);
    if (!client || !found) {
      void window.showInformationMessage("irlens: that function is gone. Show the graph again.");
      return;
    }
    const { uri, range } = client.protocol2CodeConverter.asLocation(found);
    await window.showTextDocument(uri, { viewColumn: this.column, selection: range, preserveFocus: true });
  }
}
