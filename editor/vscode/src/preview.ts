// Shows an edit as a diff, and applies all of it or none: half a rewrite would mix two ABIs.

import { commands, Disposable, TextDocument, TextEdit, Uri, window, workspace, WorkspaceEdit } from "vscode";

const SCHEME = "irlens-preview";
const texts = new Map<string, string>();
let previews = 0;

export function registerPreview(): Disposable {
  return workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => texts.get(uri.toString()),
  });
}

function edited(document: TextDocument, edits: TextEdit[]): string {
  const text = document.getText();
  let done = 0;
  const pieces = [...edits]
    .sort((one, other) => one.range.start.compareTo(other.range.start))
    .map(({ range, newText }) => {
      const kept = text.slice(done, document.offsetAt(range.start));
      done = document.offsetAt(range.end);
      return kept + newText;
    });
  return pieces.join("") + text.slice(done);
}

export async function previewAndApply(title: string, edit: WorkspaceEdit): Promise<void> {
  const query = String(++previews);
  const files = await Promise.all(
    edit.entries().map(async ([uri, edits]) => {
      const document = await workspace.openTextDocument(uri);
      const after: Uri = uri.with({ scheme: SCHEME, query });
      texts.set(after.toString(), edited(document, edits));
      return { uri, after, document, version: document.version };
    }),
  );
  await commands.executeCommand("vscode.changes", title, files.map(({ uri, after }) => [uri, uri, after]));
  const description = `to ${files.length} ${files.length === 1 ? "file" : "files"}`;
  const choices = [{ label: "Apply", description }, { label: "Discard" }];
  const choice = await window.showQuickPick(choices, { title, ignoreFocusOut: true });

  const tabs = window.tabGroups.all.flatMap((group) => group.tabs);
  await window.tabGroups.close(tabs.filter((tab) => tab.label.startsWith(title)));
  for (const { after } of files) texts.delete(after.toString());
  if (choice?.label !== "Apply") return;
  if (files.some(({ document, version }) => document.version !== version)) {
    throw new Error("A file changed during the preview. Run the command again.");
  }
  if (!(await workspace.applyEdit(edit))) throw new Error("VS Code did not apply the edit.");
}
