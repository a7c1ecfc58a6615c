export { replacesBasePath } from './document/base-url.js';
export { DocumentError } from './document/errors.js';
export {
  importDocument,
  type ImportedApi,
  type ImportOptions,
  type SkippedOperation,
} from './import-document.js';
export { importOperation, type OperationInput } from './import-operation.js';
export { legalName } from './operation/names.js';
export type { ParameterSettings } from './operation/parameter-readings.js';
export type { ImportedTool } from './operation/tool.js';
export { switchOffCatchAlls } from './operation/wildcards.js';
