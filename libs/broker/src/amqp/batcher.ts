/** Larger batches cost the broker less, but leave the next process idle while they fill. */
const MAX_ITEMS = 64;
const MAX_CHARACTERS = 128 * 1024;

interface Batch<Item> {
  items: Item[];
  characters: number;
}

/** Gathers what one turn of the event loop sends to each destination. It waits for no timer. */
export class Batcher<Item> {
  private batches = new Map<string, Batch<Item>>();

  constructor(private readonly publish: (destination: string, items: Item[]) => void) {}

  add(destination: string, item: Item, characters: number): void {
    let batch = this.batches.get(destination);
    if (batch && (batch.items.length === MAX_ITEMS || batch.characters + characters > MAX_CHARACTERS)) {
      this.publish(destination, batch.items);
      batch = undefined;
    }
    if (!batch) {
      if (this.batches.size === 0) setImmediate(() => this.flush());
      batch = { items: [], characters: 0 };
      this.batches.set(destination, batch);
    }
    batch.items.push(item);
    batch.characters += characters;
  }

  flush(): void {
    if (this.batches.size === 0) return;
    const batches = this.batches;
    this.batches = new Map();
    for (const [destination, { items }] of batches) this.publish(destination, items);
  }
}
