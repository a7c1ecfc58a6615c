import { createRemoteJWKSet, customFetch, errors, type JWTVerifyGetKey } from 'jose';
import { isJsonObject, type OAuthSettings } from '#contract';
import { type Logger, messageOf } from '#runtime';

const TIMEOUT_MS = 5000;
/** However many tokens name an unknown key, the provider is asked at most this often. */
const COOLDOWN_MS = 5000;
const RETRY_MS = 1000;

/** Says nothing of the token, which may well be good. */
export class ProviderUnavailable extends Error {}

/** One provider's public keys, fetched when a token first needs them. */
export class SigningKeys {
  private keySet: Promise<JWTVerifyGetKey> | undefined;
  private retryAt = 0;

  constructor(
    private readonly provider: Pick<OAuthSettings, 'issuer' | 'jwksUrl'>,
    private readonly log: Logger,
  ) {}

  readonly find: JWTVerifyGetKey = async (header, token) => {
    const keySet = await (this.keySet ??= this.openKeySet());
    try {
      return await keySet(header, token);
    } catch (error) {
      const tokenAtFault = [
        errors.JWKSNoMatchingKey,
        errors.JWKSMultipleMatchingKeys,
        errors.JOSENotSupported,
      ];
      throw tokenAtFault.some((kind) => error instanceof kind) ? error : this.unavailable(error);
    }
  };

  private async openKeySet(): Promise<JWTVerifyGetKey> {
    try {
      const url = new URL(this.provider.jwksUrl ?? (await this.discover()));
      return createRemoteJWKSet(url, {
        timeoutDuration: TIMEOUT_MS,
        cooldownDuration: COOLDOWN_MS,
        [customFetch]: (address, options) => this.fetch(address, options),
      });
    } catch (error) {
      this.keySet = undefined;
      throw this.unavailable(error);
    }
  }

  /** A provider may describe itself by OpenID Connect's discovery or by RFC 8414's. */
  private async discover(): Promise<string> {
    const { issuer } = this.provider;
    const { origin, pathname } = new URL(issuer);
    const path = pathname.replace(/\/$/, '');
    const options = { redirect: 'error', signal: AbortSignal.timeout(TIMEOUT_MS) } as const;
    const response = await this.fetch(`${origin}${path}/.well-known/openid-configuration`, options).catch(
      (error: unknown) =>
        this.fetch(`${origin}/.well-known/oauth-authorization-server${path}`, options).catch(() =>
          Promise.reject(error),
        ),
    );
    const metadata: unknown = await response.json();
    if (!isJsonObject(metadata) || metadata.issuer !== issuer || typeof metadata.jwks_uri !== 'string') {
      throw new Error('The discovery document names another issuer, or no jwks_uri');
    }
    return metadata.jwks_uri;
  }

  /** Anyone can send a token, so a provider that has just failed is left alone for a moment. */
  private async fetch(address: string, options: RequestInit): Promise<Response> {
    if (performance.now() < this.retryAt) throw new ProviderUnavailable();
    const response = await fetch(address, options);
    if (response.status === 200) return response;
    await response.body?.cancel();
    throw new Error(`${new URL(address).pathname} answered ${response.status}`);
  }

  private unavailable(error: unknown): ProviderUnavailable {
    if (error instanceof ProviderUnavailable) return error;
    if (performance.now() >= this.retryAt) {
      this.retryAt = performance.now() + RETRY_MS;
      this.log.warn(
        { issuer: this.provider.issuer, cause: messageOf(error) },
        "Cannot fetch the provider's keys",
      );
    }
    return new ProviderUnavailable();
  }
}
