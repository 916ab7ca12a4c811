// The picker of fixes. It previews the highlighted fix, and applies only a fix whose preview was on screen.
import * as vscode from "vscode";
import { type Answer, applyFix, type Fix, isSameFix } from "./fixes";
import { closePreviews, isPreviewed, showPreview } from "./preview";
import type { Server } from "./server";
import { showError, withoutIcons } from "./text";

interface Item extends vscode.QuickPickItem {
  fix?: Fix;
}

/** A key that comes sooner than this after a preview appears was pressed without seeing it. */
const REACTION_MS = 300;
/** The same for a picker that opens by itself, which the user must first notice. */
const SURPRISE_MS = 1000;
const ADD_LM: Item = {
  label: "$(cloud-download) Add the language model",
  description: "better suggestions, after one download from the Hugging Face Hub",
};

function toItem(fix: Fix): Item {
  return { label: withoutIcons(fix.label), description: withoutIcons(fix.detail), fix };
}

export class Picker {
  private readonly list = vscode.window.createQuickPick<Item>();
  private readonly hiding = new vscode.CancellationTokenSource();
  readonly hidden = this.hiding.token;
  private heading = "Fixes";
  /** The fix that the user moved to. Without one, the highlight stays on the first row as the list fills. */
  private followed: Fix | undefined;
  /** The highlighted row's fix, and the time at which its preview appeared. */
  private shown: { fix: Fix | undefined; since: number } | undefined;
  private firstShown = Infinity;
  private chosen: Item | undefined;

  constructor(
    server: Server,
    /** For a picker that opens by itself: called after it closes again, because the user was typing. */
    private readonly onInterrupted?: () => void,
  ) {
    const { list } = this;
    list.onDidChangeActive(([item]) => {
      this.highlight(item);
    });
    list.onDidChangeValue(() => this.closeIfTyping());
    list.onDidAccept(() => {
      if (!this.closeIfTyping()) this.accept();
    });
    list.onDidHide(() => {
      this.hiding.cancel();
      list.dispose();
      closePreviews()
        .then(async () => {
          if (this.chosen?.fix) await applyFix(server, this.chosen.fix);
          else if (this.chosen) await vscode.commands.executeCommand("bugsieve.addLm");
        })
        .catch(showError);
    });
    Object.assign(list, { title: this.heading, busy: true, ignoreFocusOut: true });
    list.show();
  }

  fill({ name, fixes, trace, summary, lacksLm }: Answer, isFinal: boolean): void {
    const { list, followed } = this;
    this.heading = `${isFinal && !fixes.length ? "No fix" : "Fixes"} for ${name}`;
    this.showTitle();
    list.busy = !isFinal;
    list.placeholder = summary || trace.map(({ learner, verdict }) => `${learner}: ${verdict}`).join(" · ");
    const items = fixes.map(toItem);
    list.items = isFinal && lacksLm ? [...items, ADD_LM] : items;
    const kept = items.find(({ fix }) => isSameFix(fix, followed));
    if (kept) list.activeItems = [kept];
  }

  hide(): void {
    this.list.hide();
  }

  /** A row cuts a long reason short, and the title wraps it. */
  private showTitle(): void {
    const detail = this.shown?.fix?.detail;
    this.list.title = detail ? `${this.heading} · ${detail}` : this.heading;
  }

  private highlight(item: Item | undefined): void {
    this.followed = item === this.list.items[0] ? undefined : item?.fix;
    if (!this.shown || !isSameFix(item?.fix, this.shown.fix)) this.preview(item?.fix);
  }

  private preview(fix: Fix | undefined): void {
    const shown = (this.shown = { fix, since: Infinity });
    this.showTitle();
    void showPreview(fix).then(() => {
      shown.since = Date.now();
      this.firstShown = Math.min(this.firstShown, shown.since);
    });
  }

  /** A click on another row, or an Enter that overtakes the preview, only shows the fix. */
  private accept(): void {
    const { list, shown } = this;
    const [item] = list.selectedItems;
    if (!item) return;
    list.selectedItems = []; // VS Code ignores a click on a row that is still selected
    if (!shown || !isSameFix(item.fix, shown.fix)) {
      this.preview(item.fix);
    } else if (Date.now() - shown.since >= REACTION_MS) {
      if (item.fix && !isPreviewed(item.fix)) {
        this.preview(item.fix);
        return;
      }
      this.chosen = item;
      list.hide();
    }
  }

  /** Returns true if a key was meant for whatever had the keyboard before, which then gets it back. */
  private closeIfTyping(): boolean {
    if (!this.onInterrupted || Date.now() - this.firstShown >= SURPRISE_MS) return false;
    if (!this.hidden.isCancellationRequested) {
      this.hiding.cancel();
      this.list.hide();
      this.onInterrupted();
    }
    return true;
  }
}
