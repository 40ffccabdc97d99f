// Runs one of the server's rewrites on the active module.

import { ProgressLocation, TextEditor, window } from "vscode";
import {
  CodeAction,
  CodeActionRequest,
  CodeActionResolveRequest,
  Command,
  LanguageClient,
} from "vscode-languageclient/node";
import { previewAndApply } from "./preview";

export const PASSES = ["stubless", "constants", "by-value", "direct-calls", "cell-as-env", "all"];

// Where the target does not settle the transport, the server offers an action for each.
async function chosen(actions: CodeAction[]): Promise<CodeAction | undefined> {
  if (actions.length === 1) return actions[0];
  return (await window.showQuickPick(actions.map((action) => ({ label: action.title, action }))))?.action;
}

export async function rewrite(client: LanguageClient, editor: TextEditor, pass: string): Promise<void> {
  const offered = await client.sendRequest(CodeActionRequest.type, {
    textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(editor.document),
    range: client.code2ProtocolConverter.asRange(editor.selection),
    context: { diagnostics: [], only: [`source.irlens.${pass}`] },
  });
  const actions = (offered ?? []).filter((one): one is CodeAction => !Command.is(one));
  const action = actions.length ? await chosen(actions) : undefined;
  if (actions.length && !action) return;
  const resolved =
    action &&
    (await window.withProgress({ location: ProgressLocation.Window, title: action.title }, () =>
      client.sendRequest(CodeActionResolveRequest.type, action),
    ));
  const edit = await client.protocol2CodeConverter.asWorkspaceEdit(resolved?.edit);
  if (resolved && edit?.size) await previewAndApply(resolved.title, edit);
  else void window.showInformationMessage("irlens: this rewrite has nothing to change.");
}
