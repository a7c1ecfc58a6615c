import { BadRequestException, ConflictException } from '@nestjs/common';
import type { UpstreamCredentials, UpstreamRecord, UpstreamSettings } from '#contract';
import { checkCredentials, credentialNames } from '#forwarding';
import type { ParameterSettings } from '#openapi';
import { messageOf, type Sealer } from '#runtime';
import type { StoredUpstream } from '#store';
import { type Patch, patched } from '../http/patch.js';

export function openCredentials(
  sealer: Sealer,
  upstream: Pick<StoredUpstream, 'name' | 'sealedCredentials'> | null,
): UpstreamCredentials {
  if (!upstream?.sealedCredentials) return {};
  try {
    return JSON.parse(sealer.open(upstream.sealedCredentials)) as UpstreamCredentials;
  } catch {
    throw new ConflictException(
      `The credentials of "${upstream.name}" are encrypted with a key that this process lacks. ` +
        'Add it to TOOLGATE_OTHER_SECRET_KEYS.',
    );
  }
}

/** Of an upstream as a snapshot has it. */
export function credentialsOf(
  sealer: Sealer,
  { name, sealedCredentials: sealed }: UpstreamRecord,
): UpstreamCredentials {
  return openCredentials(sealer, { name, sealedCredentials: sealed ? Buffer.from(sealed, 'base64') : null });
}

export function sealCredentials(sealer: Sealer, credentials: UpstreamCredentials): Buffer | null {
  return Object.keys(credentials).length > 0 ? sealer.seal(JSON.stringify(credentials)) : null;
}

/** The credentials of an upstream that is being changed, which depend on where it will then point. */
export class CredentialChoice {
  constructor(
    readonly stored: UpstreamCredentials,
    private readonly storedBaseUrl: string | undefined,
    private readonly given: Patch<UpstreamCredentials>,
  ) {}

  /** Stored credentials belong to the origin that they were given for, and go to no other. */
  at(url: string | undefined): UpstreamCredentials {
    const credentials = patched(this.movesTo(url) ? {} : this.stored, this.given);
    try {
      checkCredentials(credentials);
    } catch (error) {
      throw new BadRequestException(`${messageOf(error)}.`);
    }
    return credentials;
  }

  droppedAt(url: string): string[] {
    const omitted = Object.keys(this.stored).filter((field) => !(field in this.given));
    return this.movesTo(url) ? omitted : [];
  }

  movesTo(url: string | undefined): boolean {
    if (!url || !this.storedBaseUrl) return false;
    return new URL(url).origin !== new URL(this.storedBaseUrl).origin;
  }
}

/** All that an upstream's settings change in how its tools are read. In one order, so that two compare. */
export function parameterSettings(
  credentials: UpstreamCredentials,
  { injectHeaders = {}, asDeclared = [] }: Partial<UpstreamSettings>,
): ParameterSettings {
  const names = [...credentialNames(credentials), ...Object.keys(injectHeaders)];
  return { credentialNames: [...new Set(names.map((name) => name.toLowerCase()))].sort(), asDeclared };
}
