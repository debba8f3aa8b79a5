import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@playwright/test";
import * as lsp from "vscode-languageserver-protocol/node";
import { binary } from "./fixtures";

const range = (line: number, from: number, to: number) => lsp.Range.create(line, from, line, to);

test("VS Code's protocol library completes an editing exchange with blazar lsp", async () => {
  const folder = test.info().outputPath();
  const uriOf = (name: string) => pathToFileURL(join(folder, name)).href;
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, "lib.q"),
    "% Scales an image.\nfunction y = brighten(x, gain = 2)\n    y = gain * x\nend\n",
  );

  const server = spawn(binary, ["lsp", "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  const editor = lsp.createProtocolConnection(server.stdout, server.stdin);
  let latest: lsp.PublishDiagnosticsParams | undefined;
  editor.onNotification(lsp.PublishDiagnosticsNotification.type, (news) => {
    latest = news;
  });
  editor.listen();

  const { capabilities } = await editor.sendRequest(lsp.InitializeRequest.type, {
    processId: process.pid,
    rootUri: uriOf(""),
    capabilities: { textDocument: { documentSymbol: { hierarchicalDocumentSymbolSupport: true } } },
  });
  expect(capabilities.textDocumentSync).toMatchObject({ change: lsp.TextDocumentSyncKind.Incremental });
  await editor.sendNotification(lsp.InitializedNotification.type, {});

  const uri = uriOf("main.q");
  const at = (line: number, character: number) => ({ textDocument: { uri }, position: { line, character } });
  const text = 'import "lib.q"\r\nfunction main(img)\r\n    print "😀", brigten(img, 3)\r\nend\r\n';
  await editor.sendNotification(lsp.DidOpenTextDocumentNotification.type, {
    textDocument: { uri, languageId: "quasar", version: 1, text },
  });
  const message = "`brigten` is not defined\ndid you mean `brighten`?";
  await expect
    .poll(() => latest)
    .toMatchObject({
      uri,
      diagnostics: [{ range: range(2, 16, 23), severity: lsp.DiagnosticSeverity.Error, message }],
    });

  const { items } = (await editor.sendRequest(lsp.CompletionRequest.type, at(2, 20))) as lsp.CompletionList;
  expect(items.map((item) => item.label)).toEqual(expect.arrayContaining(["img", "brighten", "imread", "while"]));
  await editor.sendNotification(lsp.DidChangeTextDocumentNotification.type, {
    textDocument: { uri, version: 2 },
    contentChanges: [{ range: range(2, 20, 20), text: "h" }],
  });
  await expect.poll(() => latest).toEqual({ uri, version: 2, diagnostics: [] });

  expect(await editor.sendRequest(lsp.HoverRequest.type, at(2, 18))).toEqual({
    range: range(2, 16, 24),
    contents: { kind: "markdown", value: "```quasar\nfunction y = brighten(x, gain = 2)\n```\nScales an image." },
  });
  expect(await editor.sendRequest(lsp.SignatureHelpRequest.type, at(2, 30))).toMatchObject({
    activeParameter: 1,
    signatures: [{ label: "y = brighten(x, gain = 2)", parameters: [{ label: [13, 14] }, { label: [16, 24] }] }],
  });
  const definition = { uri: uriOf("lib.q"), range: range(1, 13, 21) };
  expect(await editor.sendRequest(lsp.DefinitionRequest.type, at(2, 18))).toEqual([definition]);
  expect(
    await editor.sendRequest(lsp.ReferencesRequest.type, { ...at(2, 18), context: { includeDeclaration: true } }),
  ).toEqual([{ uri, range: range(2, 16, 24) }, definition]);
  expect(await editor.sendRequest(lsp.DocumentSymbolRequest.type, { textDocument: { uri } })).toMatchObject([
    {
      name: "main",
      kind: lsp.SymbolKind.Function,
      range: lsp.Range.create(1, 0, 3, 3),
      selectionRange: range(1, 9, 13),
    },
  ]);

  await editor.sendRequest(lsp.ShutdownRequest.type);
  const exit = once(server, "exit");
  await editor.sendNotification(lsp.ExitNotification.type);
  expect(await exit).toEqual([0, null]);
  editor.dispose();
});
