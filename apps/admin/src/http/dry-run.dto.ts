import { OneOf, Optional } from './fields.js';

export class DryRunQuery {
  @Optional()
  @OneOf('true', 'false')
  dryRun?: 'true' | 'false';
}
