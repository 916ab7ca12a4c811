// The server's state, in the language status of Java files.
import * as vscode from "vscode";

export class Status implements vscode.Disposable {
  private readonly item: vscode.LanguageStatusItem;

  constructor(selector: vscode.DocumentSelector) {
    this.item = vscode.languages.createLanguageStatusItem("bugsieve.status", selector);
    this.item.name = this.item.text = "bugsieve";
  }

  starting(): void {
    this.show("starting", vscode.LanguageStatusSeverity.Information, true);
  }

  ready(): void {
    const detail = vscode.workspace.isTrusted ? "ready" : "ready, without git in Restricted Mode";
    this.show(detail, vscode.LanguageStatusSeverity.Information, false);
  }

  failed(): void {
    this.show("not running", vscode.LanguageStatusSeverity.Error, false);
    this.item.command = { title: "Restart", command: "bugsieve.restart" };
  }

  private show(detail: string, severity: vscode.LanguageStatusSeverity, busy: boolean): void {
    Object.assign(this.item, {
      detail,
      severity,
      busy,
      command: { title: "Show logs", command: "bugsieve.showLogs" },
    });
  }

  dispose(): void {
    this.item.dispose();
  }
}
