// "Verify my changes": the server runs the tests that can reach what has changed since the last commit.
import * as vscode from "vscode";
import { confirmUnconfined } from "./confinement";
import { type Details, failureLines } from "./details";
import { withProgress } from "./progress";
import { chooseFolder } from "./project";
import type { Server } from "./server";
import { counted } from "./text";

interface Line {
  path: string;
  line: number;
}

interface Verified {
  summary: string;
  good: boolean;
  /** The URI of the folder that paths start from. */
  root: string;
  mended: string[];
  broken: string[];
  failing: string[];
  messages: Record<string, string>;
  unreached: Line[];
  findings: (Line & { rule: string; reason: string })[];
  notes: string[];
}

function show(answer: Verified, details: Details): void {
  const place = ({ path, line }: Line) =>
    `  ${vscode.Uri.joinPath(vscode.Uri.parse(answer.root), path).fsPath}:${String(line)}`;
  const tests = (heading: string, names: string[]) =>
    failureLines(
      heading,
      names.map((test) => ({ test, message: answer.messages[test] })),
    );
  const { unreached, findings } = answer;
  const lines = [
    ...tests("Mended", answer.mended),
    ...tests("Broken", answer.broken),
    ...tests("Still failing", answer.failing),
    ...(unreached.length ? ["Changed lines that no test reaches", ...unreached.map(place)] : []),
    ...(findings.length ? ["New findings"] : []),
    ...findings.map((finding) => `${place(finding)}: ${finding.reason} [${finding.rule}]`),
    ...answer.notes,
  ];
  const summary = [
    answer.summary,
    ...(unreached.length ? [`No test reaches ${counted(unreached.length, "changed line")}.`] : []),
    ...(findings.length ? [`It has ${counted(findings.length, "new finding")}.`] : []),
  ];
  details.offer(summary.join(" "), answer.good, lines);
}

export async function verifyChanges(server: Server, details: Details): Promise<void> {
  const folder = await chooseFolder();
  for (const unconfined of folder ? [false, true] : []) {
    const params = { folder, unconfined };
    const answer = await withProgress<Verified | { confinement: string }>(
      server,
      "Verifying your changes",
      "bugsieve/verify",
      params,
    );
    if (answer && !("confinement" in answer)) show(answer, details);
    if (!(answer && "confinement" in answer && (await confirmUnconfined("verify", answer.confinement))))
      return;
  }
}
