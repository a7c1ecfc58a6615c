import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { Snapshots } from '#dispatch';
import { Settings } from '#runtime';
import { publicPrefix } from '../proxy-prefix.js';
import { gatewayAt, METADATA_PATH, resourceUrl } from './resource.js';

/** RFC 9728: tells a client, which has no token yet, who issues them for an MCP address. */
@Injectable()
export class MetadataRoute {
  constructor(
    private readonly adapterHost: HttpAdapterHost,
    private readonly snapshots: Snapshots,
    private readonly settings: Settings,
  ) {}

  onModuleInit(): void {
    const fastify = this.adapterHost.httpAdapter.getInstance<FastifyInstance>();
    fastify.get<{ Params: { '*': string } }>(`${METADATA_PATH}/*`, ({ params }, reply) => {
      const address = this.addressOf(`/${params['*']}`);
      const gatewayId = gatewayAt(address);
      const gateway = gatewayId === undefined ? undefined : this.snapshots.get(gatewayId)?.gateway;
      if (!gateway?.oauth) return reply.code(404).send({ message: 'This address takes no access tokens.' });
      return reply.send({
        resource: resourceUrl(this.settings, address),
        resource_name: gateway.name ?? gateway.id,
        authorization_servers: [gateway.oauth.issuer],
        scopes_supported: gateway.oauth.scopes?.length ? gateway.oauth.scopes : undefined,
        bearer_methods_supported: ['header'],
      });
    });
  }

  /** The RFC puts a proxy's prefix after the well-known path. A challenge puts it first, where the proxy routes it. */
  private addressOf(path: string): string {
    const prefix = publicPrefix(this.settings);
    return !gatewayAt(path) && path.startsWith(`${prefix}/`) ? path.slice(prefix.length) : path;
  }
}
