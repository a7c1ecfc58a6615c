import { Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { transportProvider } from '#broker';
import { Attendance, Dispatcher, Recorder, Snapshots, StoredCalls } from '#dispatch';
import { provideShared } from '#runtime';
import { ClientSessions, DenialLog, KeyUsage } from '#store';
import { ClientWishes } from './asking/client-wishes.js';
import { FollowUps } from './asking/follow-ups.js';
import { Interviews } from './asking/interviews.js';
import { Reports } from './asking/reports.js';
import { Authenticator } from './auth/authenticator.js';
import { MetadataRoute } from './auth/metadata-route.js';
import { Tokens } from './auth/tokens.js';
import { Connections } from './connections.js';
import { McpRoutes } from './mcp-routes.js';
import { Listeners } from './protocol/listeners.js';
import { ToolCalls } from './protocol/tool-calls.js';
import { SlowReaders } from './slow-readers.js';
import { HttpSse } from './transports/http-sse.js';
import { SdkHttp } from './transports/sdk-http.js';
import { SseSessions } from './transports/sse-sessions.js';
import { StreamableHttp } from './transports/streamable-http.js';
import { UnknownAddressFilter } from './unknown-address.filter.js';

@Module({
  providers: [
    transportProvider,
    provideShared(Snapshots),
    provideShared(Dispatcher),
    provideShared(Recorder),
    provideShared(StoredCalls),
    provideShared(Attendance),
    provideShared(ClientSessions),
    provideShared(KeyUsage),
    provideShared(DenialLog),
    Tokens,
    Authenticator,
    MetadataRoute,
    FollowUps,
    ClientWishes,
    Reports,
    Interviews,
    ToolCalls,
    Listeners,
    SdkHttp,
    StreamableHttp,
    SseSessions,
    HttpSse,
    McpRoutes,
    Connections,
    SlowReaders,
    { provide: APP_FILTER, useClass: UnknownAddressFilter },
  ],
})
export class EdgeModule {}
