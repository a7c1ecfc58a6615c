export { unmetDemand as mirrorMismatch } from './tool-demands.js';
