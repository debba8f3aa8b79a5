import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, Empty } from "../../ui/controls";
import { baseName } from "../../ui/format";
import { online } from "../api";
import { commands } from "../commands";
import { Document } from "../document";
import { problems } from "../editor/language";
import { activePath, closeTab, contents, documentAt, openFile, saveCopy, tabs } from "../tabs";
import { FileIcon, Icon, Tool } from "../widgets/Icon";
import { Hosted } from "../widgets/Pane";
import { parentOf } from "../workspace";
import { KeyList } from "./Keys";
import { Picture } from "./Picture";

function FileTab({ path }: { path: string }) {
  const tab = useRef<HTMLDivElement>(null);
  const active = path === activePath.value;
  useLayoutEffect(() => void (active && tab.current?.scrollIntoView({ block: "nearest" })), [active]);
  const name = baseName(path);
  const ambiguous = tabs.value.some((other) => other !== path && baseName(other) === name);
  const faulty = problems.value.some((problem) => problem.path === path && problem.severity === "error");
  return (
    <div ref={tab} class={`file-tab${active ? " active" : ""}${faulty ? " faulty" : ""}`}>
      <button
        type="button"
        role="tab"
        title={path}
        aria-selected={active}
        onClick={() => openFile(path)}
        onAuxClick={(event) => event.button === 1 && closeTab(path)}
      >
        <FileIcon path={path} />
        <span class="cut">{name}</span>
        {ambiguous && path.includes("/") && <span class="cut muted">{parentOf(path)}</span>}
      </button>
      {documentAt(path)?.dirty.value && <span class="unsaved" role="img" aria-label="Unsaved" />}
      <Tool icon="close" label={`Close ${name}`} onClick={() => closeTab(path)} />
    </div>
  );
}

function Conflict({ document }: { document: Document }) {
  const [conflict, name] = [document.conflict.value, baseName(document.path)];
  if (!conflict) return null;
  return (
    <div class="banner" role="alert">
      {conflict === "deleted" ? (
        <>
          <span class="grow">{name} is not on disk.</span>
          <Button onClick={() => document.save()}>Save it</Button>
        </>
      ) : (
        <>
          <span class="grow">{name} has changed on disk since you began to edit it.</span>
          <Button onClick={() => document.revert()}>Load from disk</Button>
          <Button onClick={() => document.save(true)}>Overwrite</Button>
        </>
      )}
      <Button onClick={() => saveCopy(document)}>Save a copy…</Button>
    </div>
  );
}

function Welcome() {
  const { open, newFile, run, debug, profile, palette } = commands;
  return (
    <div class="welcome">
      <Icon name="program" />
      <h2>Open a program, or start a new one</h2>
      <div class="choices">
        <Button onClick={open.run}>Open a file</Button>
        <Button onClick={newFile.run}>New program</Button>
      </div>
      <KeyList items={[open, run, debug, profile, palette]} />
    </div>
  );
}

function Content({ path }: { path: string }) {
  const content = contents.value.get(path);
  if (!content) return null;
  if (content instanceof Document) {
    return (
      <>
        <Conflict document={content} />
        <Hosted view={content.view} />
      </>
    );
  }
  if ("stamp" in content) return online.value && <Picture key={content.stamp + path} path={path} />;
  return <Empty title="This file cannot be shown">{content.problem}</Empty>;
}

export function Editors() {
  return (
    <main class="editors" aria-label="Editor">
      {tabs.value.length > 0 && (
        <div class="file-tabs" role="tablist" aria-label="Open files">
          {tabs.value.map((path) => (
            <FileTab key={path} path={path} />
          ))}
        </div>
      )}
      {activePath.value ? <Content path={activePath.value} /> : <Welcome />}
    </main>
  );
}
