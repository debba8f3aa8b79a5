interface Message {
  type: "response" | "event";
  request_seq: number;
  success: boolean;
  message?: string;
  event: string;
  body: never;
}

interface Waiter {
  resolve: (body: never) => void;
  reject: (error: Error) => void;
}

/** Speaks the Debug Adapter Protocol over a socket, with one message in each frame. */
export class Connection {
  // A page that is reloaded must not mistake the answers to its predecessor for its own.
  private seq = Math.floor(Math.random() * 2 ** 30);
  private readonly waiting = new Map<number, Waiter>();
  private readonly opened: Promise<unknown>;

  constructor(
    private readonly socket: WebSocket,
    onEvent: (name: string, body: never) => void,
    onClose: () => void,
  ) {
    this.opened = new Promise((resolve) => {
      if (socket.readyState !== WebSocket.CONNECTING) resolve(undefined);
      socket.addEventListener("open", resolve);
      socket.addEventListener("close", resolve);
    });
    socket.addEventListener("message", ({ data }) => {
      const message: Message = JSON.parse(data);
      if (message.type === "event") onEvent(message.event, message.body);
      else this.settle(message);
    });
    socket.addEventListener("close", () => {
      for (const waiter of this.waiting.values()) waiter.reject(new Error("the program has ended"));
      this.waiting.clear();
      onClose();
    });
  }

  /** Resolves to the body of the response, or rejects with its message. */
  async request<Body = unknown>(command: string, args: object = {}): Promise<Body> {
    await this.opened;
    if (this.socket.readyState !== WebSocket.OPEN) throw new Error("the program has ended");
    const seq = ++this.seq;
    this.socket.send(JSON.stringify({ seq, type: "request", command, arguments: args }));
    return new Promise((resolve, reject) => this.waiting.set(seq, { resolve, reject }));
  }

  close(): void {
    this.socket.close();
  }

  private settle({ request_seq, success, message, body }: Message): void {
    const waiter = this.waiting.get(request_seq);
    this.waiting.delete(request_seq);
    if (success) waiter?.resolve(body);
    else waiter?.reject(new Error(message));
  }
}
