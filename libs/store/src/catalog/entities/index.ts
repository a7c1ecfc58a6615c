import { StoredGateway } from './gateway.js';
import { StoredGroup } from './group.js';
import { StoredKey } from './key.js';
import { StoredTool } from './tool.js';
import { StoredUpstream, StoredVersion } from './upstream.js';

export { StoredGateway, StoredGroup, StoredKey, StoredTool, StoredUpstream, StoredVersion };
export type { HandWrittenTool, Hold } from './tool.js';

export const ENTITIES = [StoredGateway, StoredGroup, StoredKey, StoredTool, StoredUpstream, StoredVersion];
