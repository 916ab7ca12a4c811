// "Suggest fixes for this method": the picker fills as the cascade's stages finish.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { ProgressType } from "vscode-languageclient/node";
import type { Answer } from "./fixes";
import { Picker } from "./picker";
import { withProgress } from "./progress";
import type { Place, Server } from "./server";
import { notify } from "./text";

export function cursor(): Place {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error("open a Java file first");
  const { line, character } = editor.selection.active;
  return { uri: editor.document.uri.toString(), position: { line, character } };
}

/** The picker opens before the server has started, so that it cannot take the keyboard later. */
export async function suggest(server: Server, place: Place): Promise<void> {
  const picker = new Picker(server);
  const partialResultToken = randomUUID();
  let listener: vscode.Disposable | undefined;
  try {
    const client = await server.client();
    listener = client.onProgress(new ProgressType<Answer>(), partialResultToken, (answer) => {
      picker.fill(answer, false);
    });
    const params = { ...place, partialResultToken };
    picker.fill(await client.sendRequest<Answer>("bugsieve/suggest", params, picker.hidden), true);
  } catch (error) {
    if (picker.hidden.isCancellationRequested) return;
    picker.hide();
    throw error;
  } finally {
    listener?.dispose();
  }
}

export async function addLanguageModel(server: Server): Promise<void> {
  const model = await withProgress<string>(server, "Adding the language model", "bugsieve/addLm", {});
  if (model) void notify(`${model} now judges the suggestions.`);
}
