import { Controller, Get } from '@nestjs/common';
import { Settings } from '#runtime';

export class InstallationReply {
  /** Where a browser finds Jaeger, without a trailing slash. */
  jaegerUrl!: string | null;
  /** Whether there is a chat service to relay to. */
  chat!: boolean;
}

@Controller('api/installation')
export class InstallationController {
  constructor(private readonly settings: Settings) {}

  /** What stands beside the gateway. */
  @Get()
  read(): InstallationReply {
    return {
      jaegerUrl: this.settings.jaegerUrl ?? null,
      chat: this.settings.chatUrl !== undefined,
    };
  }
}
