export { type AnswerPacket, CallClient } from './call-client.js';
export { CallControl } from './call-control.js';
export { CALL_PATTERN, CallServer } from './call-server.js';
export type { Notices, Report } from './notices.js';
export { sharedTransport, transportProvider } from './open-transport.js';
export { EVERYONE, Transport } from './transport.js';
