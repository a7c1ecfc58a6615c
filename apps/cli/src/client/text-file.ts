import { createReadStream } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { MAX_DOCUMENT_BYTES } from '#contract';
import { messageOf } from '#runtime/client';
import { CommandError } from './command-error.js';

/**
 * `-` is standard input. A byte order mark overrides `encoding`, and `advice` says what to do about text in
 * another one.
 */
export async function readText(path: string, encoding = 'utf-8', advice = 'Convert it.'): Promise<string> {
  const name = path === '-' ? 'standard input' : path;
  const bytes = await readBytes(path === '-' ? process.stdin : createReadStream(path)).catch(
    (error: unknown) => {
      throw new CommandError(`Cannot read ${name}: ${messageOf(error)}.`);
    },
  );
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? encoding, { fatal: true }).decode(bytes);
  } catch (error) {
    if (error instanceof RangeError)
      throw new CommandError(`--encoding ${encoding} is not a known encoding.`);
    throw new CommandError(`${name} is not ${encoding} text. ${advice}`);
  }
}

async function readBytes(source: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    if (size > MAX_DOCUMENT_BYTES)
      throw new Error(`it is over the limit of ${MAX_DOCUMENT_BYTES / 2 ** 20} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
