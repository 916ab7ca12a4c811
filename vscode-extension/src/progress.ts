// A request that takes a while, under a notification that shows its progress and cancels it.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { WorkDoneProgress } from "vscode-languageclient/node";
import type { Server } from "./server";
import { withoutLinks } from "./text";

/** Returns the answer, or nothing if the request was cancelled by the user or through `running`. */
export async function withProgress<Result>(
  server: Server,
  title: string,
  method: string,
  params: object,
  running = new vscode.CancellationTokenSource(),
): Promise<Result | undefined> {
  const client = await server.client();
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, async (progress, cancelled) => {
    const workDoneToken = randomUUID();
    cancelled.onCancellationRequested(() => {
      running.cancel();
    });
    const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, ({ message }) => {
      progress.report({ message: message && withoutLinks(message) });
    });
    try {
      return await client.sendRequest<Result>(method, { ...params, workDoneToken }, running.token);
    } catch (error) {
      if (running.token.isCancellationRequested) return undefined;
      throw error;
    } finally {
      listener.dispose();
    }
  });
}
