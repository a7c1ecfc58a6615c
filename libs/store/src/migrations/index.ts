import { Catalog1798761600000 } from './1798761600000-catalog.js';
import { Calls1798876800001 } from './1798876800001-calls.js';
import { Denials1798876800002 } from './1798876800002-denials.js';
import { Offers1798876800005 } from './1798876800005-offers.js';
import { AdminTokens1798876800011 } from './1798876800011-admin-tokens.js';
import { Activity1798876800005 } from './1798876800005-activity.js';
import { Chat1798876800021 } from './1798876800021-chat.js';

/**
 * A released migration is never edited, and none has a `down`: the way back is a backup. Each name ends in a
 * timestamp, which gives their order.
 */
export const MIGRATIONS = [
  Catalog1798761600000,
  Calls1798876800001,
  Denials1798876800002,
  Offers1798876800005,
  AdminTokens1798876800011,
  Activity1798876800005,
  Chat1798876800021,
];
