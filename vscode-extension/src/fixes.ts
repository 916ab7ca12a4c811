// The fixes that the server answers with, and how one is applied.
import * as vscode from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";
import type { Server } from "./server";

export interface Fix {
  label: string;
  detail: string;
  diff: string;
  original: string;
  fixed: string;
  /** The file and the line, from 0, of its first change. */
  uri: string;
  line: number;
  /** Only the server reads it. */
  application: unknown;
}

export interface Answer {
  name: string;
  fixes: Fix[];
  trace: { learner: string; verdict: string }[];
  summary: string;
  lacksLm: boolean;
  /** Why the tests cannot run confined, if that stopped the search. */
  confinement?: string;
  failures: { test: string; message: string }[];
  /** These two are filled if nothing passes. A line counts from 0. */
  lines: { uri: string; line: number; text: string }[];
  nearMisses: Fix[];
}

/** Compares by content, since each partial answer brings new objects for the same fixes. */
export function isSameFix(one: Fix | undefined, other: Fix | undefined): boolean {
  return one?.uri === other?.uri && one?.original === other?.original && one?.fixed === other?.fixed;
}

/** Applies the fix and shows its place. The server itself tells the user why it refuses one. */
export async function applyFix(server: Server, { application, uri, line }: Fix): Promise<void> {
  const client = await server.client();
  const isApplied: unknown = await client.sendRequest(ExecuteCommandRequest.type, {
    command: "bugsieve.server.apply",
    arguments: [application],
  });
  if (!isApplied) return;
  const file = vscode.Uri.parse(uri);
  const place = new vscode.Range(line, 0, line, 0);
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.toString() === file.toString()) {
    editor.revealRange(place, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  } else {
    await vscode.window.showTextDocument(file, { selection: place });
  }
}
