// "Suggest fixes for this method": the picker fills as the cascade's stages finish.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { ProgressType } from "vscode-languageclient/node";
import { type Answer, Picker } from "./picker";
import { withProgress } from "./progress";
import type { Place, Server } from "./server";
import { withoutLinks } from "./text";

export function cursor(): Place {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error("open a Java file first");
  const { line, character } = editor.selection.active;
  return { uri: editor.document.uri.toString(), position: { line, character } };
}

export async function suggest(server: Server, place: Place): Promise<void> {
  const client = await server.client();
  const picker = new Picker(client);
  const partialResultToken = randomUUID();
  const listener = client.onProgress(new ProgressType<Answer>(), partialResultToken, (answer) => {
    picker.fill(answer, false);
  });
  try {
    const question = { ...place, partialResultToken };
    picker.fill(await client.sendRequest<Answer>("bugsieve/suggest", question, picker.hidden), true);
  } catch (error) {
    if (picker.hidden.isCancellationRequested) return;
    picker.hide();
    throw error;
  } finally {
    listener.dispose();
  }
}

export async function addLanguageModel(server: Server): Promise<void> {
  const model = await withProgress<string>(
    await server.client(),
    "Adding the language model",
    "bugsieve/addLm",
    {},
  );
  if (model)
    void vscode.window.showInformationMessage(withoutLinks(`bugsieve: ${model} now judges the suggestions.`));
}
