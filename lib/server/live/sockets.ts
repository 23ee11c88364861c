import type { Server as HttpServer } from "node:http";
import { Server } from "socket.io";
import type { ServerEvents } from "@/lib/contracts/events";
import { listCallsById } from "../calls/queries";
import { permit } from "../http/access";
import type { StaffCaller } from "../http/credentials";
import { isCrossOrigin } from "../http/origin";
import { ApiError } from "../http/problem";
import { logError } from "../log";
import { repeat } from "../repeat";
import type { Services } from "../services";

type Sockets = Server<Record<string, never>, ServerEvents, Record<string, never>, { caller: StaffCaller }>;

/** Pushes changes to the console. The returned function disconnects everyone. */
export function addSockets(
  server: HttpServer,
  { settings, credentials, bus, ledger, prisma }: Services,
): () => Promise<void> {
  const io: Sockets = new Server(server, {
    transports: ["websocket"],
    serveClient: false,
    maxHttpBufferSize: 10_000,
    // In development, Next has a socket of its own on this server.
    destroyUpgrade: settings.console !== "development",
    allowRequest: ({ headers }, done) => done(null, !isCrossOrigin(headers, settings.publicUrl)),
  });
  const clock = (): { now: string } => ({ now: new Date(ledger.nowMs()).toISOString() });

  io.use(({ handshake, data }, next) => {
    const admit = async (): Promise<void> => {
      const token: unknown = handshake.auth.token;
      const caller = await credentials.identify(handshake.headers, typeof token === "string" ? token : undefined);
      permit(caller, "read");
      data.caller = caller as StaffCaller;
    };
    admit().then(
      () => next(),
      (error) => next(new Error(error instanceof ApiError ? error.message : "The server is not ready.")),
    );
  });
  io.on("connection", (socket) => socket.emit("sync", clock()));

  // One at a time, so that no event overtakes an earlier one or reaches a person who was removed before it.
  let sending = Promise.resolve();
  const inOrder = (send: () => unknown): Promise<void> =>
    (sending = sending.then(async () => {
      try {
        if (io.sockets.sockets.size > 0) await send();
      } catch (error) {
        logError("pushing to the console", error);
        // Clients reconnect by themselves, are checked again and fetch what they missed.
        for (const socket of io.sockets.sockets.values()) socket.conn.close();
      }
    }));

  const dropLapsed = (): Promise<void> =>
    inOrder(() =>
      Promise.all(
        [...io.sockets.sockets.values()].map(async (socket) => {
          const { person } = socket.data.caller;
          if (person && !(await credentials.personByToken(person.tokenHash))) socket.disconnect(true);
        }),
      ),
    );

  const unsent = new Set<string>();
  const sendHolds = async (): Promise<void> => {
    const ids = [...unsent];
    unsent.clear();
    for await (const calls of listCallsById(prisma, ids)) {
      // With no quorum, it is a plan that waits for an agent.
      io.emit(
        "holds",
        calls.filter(({ state, quorum }) => state !== "held" || quorum > 0),
      );
    }
  };
  bus.on("holds", (ids) => {
    if (io.sockets.sockets.size === 0) return;
    for (const id of ids) unsent.add(id);
    void inOrder(sendHolds);
  });
  bus.on("trees", (ids) => void inOrder(() => io.emit("trees", ids)));
  bus.on("changed", (topic) => {
    if (topic === "people") void dropLapsed();
    void inOrder(() => io.emit("changed", topic));
  });
  bus.on("missed", () => {
    void dropLapsed();
    void inOrder(() => io.emit("sync", clock()));
  });
  const stopChecking = repeat("checking sessions", 10_000, dropLapsed);

  return async () => {
    await stopChecking();
    // Not `io.close()`, which would close the HTTP server too.
    io.engine.close();
  };
}
