import { bodyTextOf, type Content, isBodyText, type Outcome, stringifyJson } from '#contract';
import type { Payload } from '#store';
import { previewOf } from './preview.js';

/** A character takes at most six bytes of JSON, so a reply this long always fits in a message. */
const MAX_REPLY_CHARACTERS = 2 * 2 ** 20;
/** A preview is for finding one's way, so it takes only this part of what a result may. */
const PREVIEW_SHARE = 1 / 4;

/** Splits an outcome whose text would flood the model into a preview and the whole, which `getResult` pages through. */
export function limitText(outcome: Outcome, callId: string, maxBytes: number): Payload {
  if (charactersIn(outcome) * 3 <= maxBytes) return { outcome };

  const text = bodyTextOf(outcome);
  const totalBytes = Buffer.byteLength(text);
  if (totalBytes <= maxBytes) return { outcome };

  const note =
    `This is only a preview: the result is ${totalBytes} bytes, too long to show at once. Ask for less if the tool can, ` +
    `or read it page by page by calling getResult with ${JSON.stringify({ callId })}.`;
  const content: Content[] = [
    { type: 'text', text: previewOf(text, Math.floor(maxBytes * PREVIEW_SHARE)) },
    { type: 'text', text: note },
    ...outcome.content.filter((_part, place) => !isBodyText(outcome, place)),
  ];
  const meta = { ...outcome.meta, 'toolgate/preview': { callId, totalBytes } };
  return { outcome: { content, failure: outcome.failure, meta }, overflow: { text, pageBytes: maxBytes } };
}

/** Turns a preview that `limitText` made into one that promises no pages. */
export function withoutRest({ content, failure, meta }: Outcome): Outcome {
  const { 'toolgate/preview': _preview, ...otherMeta } = meta ?? {};
  const note =
    'This is only a preview: the result is too long to show at once, and the rest cannot be stored just now. ' +
    'Ask for less if the tool can.';
  return { content: content.with(1, { type: 'text', text: note }), failure, meta: otherMeta };
}

export function fitsInMessage(outcome: Outcome): boolean {
  const structured = outcome.structuredContent ? stringifyJson(outcome.structuredContent).length : 0;
  return charactersIn(outcome) + structured <= MAX_REPLY_CHARACTERS;
}

function charactersIn({ content }: Outcome): number {
  let characters = content.length;
  for (const part of content) {
    if (part.type === 'text') characters += part.text.length;
    else if (part.type === 'resource')
      characters += ('text' in part.resource ? part.resource.text : part.resource.blob).length;
    else if (part.type !== 'resource_link') characters += part.data.length;
  }
  return characters;
}
