/** Waits for a part that web.go writes into the document, and parses it. It fails if the document was cut short. */
export async function readPart<Data>(id: string): Promise<Data> {
  await new Promise<void>((resolve) => {
    const check = () => {
      if (document.readyState === "loading" && !document.getElementById(id)?.nextSibling) return;
      observer.disconnect();
      resolve();
    };
    const observer = new MutationObserver(check);
    observer.observe(document, { childList: true, subtree: true });
    document.addEventListener("readystatechange", check);
    check();
  });
  return JSON.parse(document.getElementById(id)?.textContent ?? "");
}
