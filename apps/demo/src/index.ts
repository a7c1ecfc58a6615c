export { startLibrary } from './library/server.js';
export { default as DeskModule } from './desk/desk.module.js';
export { DESK_ROLES } from './desk/roles.js';
