import { Injectable } from '@nestjs/common';
import { decodeJwt, errors, jwtVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import { hashKey, type JsonObject, parseJson } from '#contract';
import { type OAuthPolicy, tokenCallerId } from '#policy';
import { Runtime } from '#runtime';
import { badToken, Denial } from './denial.js';
import { ownAudiences } from './resource.js';
import { ProviderUnavailable, SigningKeys } from './signing-keys.js';
import { TOKEN_EXPIRED, VerifiedToken } from './verified-token.js';

/** A token is verified again this often, so that it does not long outlive a signing key that was withdrawn. */
const VERIFIED_FOR_MS = 300_000;
const CACHED_TOKEN_BYTES = 32 * 2 ** 20;
/** For a provider whose clock runs ahead. `VerifiedToken` allows none at the end of a token's life. */
const CLOCK_TOLERANCE_SECONDS = 30;

const CLAIM_REASONS: Record<string, string> = {
  iss: 'The token is from another issuer.',
  aud: 'The token is for another audience.',
  nbf: 'The token is not valid yet.',
  exp: 'The token has no expiry.',
};

/** Verifies access tokens, and remembers the good ones so that a caller's next request costs a lookup. */
@Injectable()
export class Tokens {
  private readonly verified = new LRUCache<string, VerifiedToken>({
    maxSize: CACHED_TOKEN_BYTES,
    ttl: VERIFIED_FOR_MS,
  });
  private readonly signingKeys = new LRUCache<string, SigningKeys>({ max: 10_000 });

  constructor(private readonly runtime: Runtime) {}

  verify(
    token: string,
    gatewayId: string,
    policy: OAuthPolicy,
  ): VerifiedToken | Promise<VerifiedToken | Denial> {
    const cacheKey = hashKey(token) + policy.trust;
    return (
      this.verified.get(cacheKey) ??
      this.verifyAnew(token, gatewayId, policy).then((result) => {
        if (result instanceof VerifiedToken) this.verified.set(cacheKey, result, { size: token.length });
        return result;
      })
    );
  }

  private async verifyAnew(
    token: string,
    gatewayId: string,
    policy: OAuthPolicy,
  ): Promise<VerifiedToken | Denial> {
    const { issuer, audience } = policy.settings;
    try {
      await jwtVerify(token, this.keysOf(policy).find, {
        issuer,
        audience: audience ?? ownAudiences(this.runtime.settings, gatewayId, [decodeJwt(token).aud].flat()),
        requiredClaims: ['exp'],
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
      });
    } catch (error) {
      return explain(error, gatewayId);
    }

    // Read again, because jose rounds a 64-bit id to that of another user.
    const claims = parseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) as JsonObject;
    const callerId = tokenCallerId(gatewayId, claims);
    if (!callerId) return badToken('The token has no usable subject.');
    if (claims.cnf)
      return badToken('The token is bound to a key, and may not be used as a bearer token.', callerId);
    return new VerifiedToken(policy.trust, callerId, claims, Number(claims.exp) * 1000);
  }

  private keysOf({ trust, settings }: OAuthPolicy): SigningKeys {
    let keys = this.signingKeys.get(trust);
    if (!keys) this.signingKeys.set(trust, (keys = new SigningKeys(settings, this.runtime.log)));
    return keys;
  }
}

function explain(error: unknown, gatewayId: string): Denial {
  if (error instanceof ProviderUnavailable) {
    return new Denial(503, "The identity provider's keys cannot be fetched just now.");
  }
  // jose looks at the expiry after the signature, the issuer and the audience, so this subject is proven.
  if (error instanceof errors.JWTExpired)
    return badToken(TOKEN_EXPIRED, tokenCallerId(gatewayId, error.payload));
  if (error instanceof errors.JWTClaimValidationFailed) {
    return badToken(CLAIM_REASONS[error.claim] ?? 'A claim of the token is malformed.');
  }
  if (error instanceof errors.JWSInvalid || error instanceof errors.JWTInvalid) {
    return badToken('The token is not a signed JWT.');
  }
  return badToken("The token is not signed with one of the provider's keys.");
}
