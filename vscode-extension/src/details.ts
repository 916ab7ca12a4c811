// A result in one notification, with its details in an output channel, where paths are links.
import * as vscode from "vscode";
import { withoutLinks } from "./text";

const SHOW = "Show details";

export function failureLines(heading: string, failures: { test: string; message?: string }[]): string[] {
  const lines = failures.flatMap(({ test, message }) => [
    `  ${test || "the test command"}`,
    ...(message ? message.split("\n").map((line) => `    ${line}`) : []),
  ]);
  return lines.length ? [heading, ...lines] : [];
}

export class Details implements vscode.Disposable {
  private channel: vscode.OutputChannel | undefined;

  offer(summary: string, isGood: boolean, lines: string[]): void {
    const message = withoutLinks(`bugsieve: ${summary}`);
    const buttons = lines.length ? [SHOW] : [];
    const shown = isGood
      ? vscode.window.showInformationMessage(message, ...buttons)
      : vscode.window.showWarningMessage(message, ...buttons);
    void shown.then((choice) => {
      if (!choice) return;
      this.channel ??= vscode.window.createOutputChannel("bugsieve results");
      this.channel.replace([...lines, summary, ""].join("\n"));
      this.channel.show(true);
    });
  }

  dispose(): void {
    this.channel?.dispose();
  }
}
