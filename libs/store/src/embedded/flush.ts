import { closeSync, fsyncSync, openSync } from 'node:fs';

/** Puts a file's bytes, or a folder's entries, on the disk. */
export function flush(path: string): void {
  const descriptor = openSync(path, 'r');
  fsyncSync(descriptor);
  closeSync(descriptor);
}
