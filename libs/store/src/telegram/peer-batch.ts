/** The table of chats or of users. `save` returns false if a later snapshot is stored. */
interface PeerTable<Peer> {
  save(peer: Peer, date: number): boolean;
}

interface PeerSnapshot<Peer> {
  peer: Peer;
  json: string;
  storedAt: number;
  seenAt: number;
}

/** Coalesces the chats or the users of one batch. Nearly every update repeats a snapshot, with a later date. */
export class PeerBatch<Peer extends { id: number }> {
  readonly #table: PeerTable<Peer>;
  /** The last snapshot that this batch stored, by peer id. */
  readonly #latest = new Map<number, PeerSnapshot<Peer>>();

  constructor(table: PeerTable<Peer>) {
    this.#table = table;
  }

  /** A changed snapshot is written immediately. A later date for the same snapshot is written by `finish`. */
  save(peer: Peer, date: number): void {
    const json = JSON.stringify(peer);
    const last = this.#latest.get(peer.id);
    if (last?.json === json) {
      last.seenAt = Math.max(last.seenAt, date);
      return;
    }
    if (last) this.#saveLatestDate(last);
    if (this.#table.save(peer, date)) this.#latest.set(peer.id, { peer, json, storedAt: date, seenAt: date });
  }

  finish(): void {
    for (const snapshot of this.#latest.values()) this.#saveLatestDate(snapshot);
  }

  #saveLatestDate({ peer, storedAt, seenAt }: PeerSnapshot<Peer>): void {
    if (seenAt > storedAt) this.#table.save(peer, seenAt);
  }
}
