export { listBuiltIns, listTools } from './built-in/built-ins.js';
export type { CallRequest, CallResult } from './call-request.js';
export { Dispatcher } from './dispatcher.js';
export { Availability } from './coded/availability.js';
export { codedQueueOf, queueFor, queueOf, type Way } from './queues.js';
export { Snapshots } from './snapshots.js';
export { DecisionRefused, StoredCalls } from './stored/stored-calls.js';
export { revisionOf } from './tool-revision.js';
export { Workforce } from './workforce.js';
