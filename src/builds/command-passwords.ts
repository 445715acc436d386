import { REDACTED } from '../model/secrets.ts';

const PASSWORD_NAME = '(?:pass(?:word|wd|phrase)?|pwd?|secret|token|credential|key)s?';
const VALUE = String.raw`(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\,;|&])+`;

/** Each pattern matches a password, and nothing around it. */
const PASSWORD_PATTERNS = [
  // As in `--set db.password=V` and `TOKEN=V helm`. In `--set 'db.password=V'`, the quote before the name ends the value.
  String.raw`(?<=(['"])[^\s'"]*${PASSWORD_NAME}=)(?:(?!\1).)+`,
  `(?<=${PASSWORD_NAME}=)${VALUE}`,
  String.raw`(?<=--[\w-]*${PASSWORD_NAME}\s+)(?![-\s])${VALUE}`,
  // As in `--set-json 'db={"password":"V"}'`.
  String.raw`(?<=${PASSWORD_NAME}\\?":\s*\\?")[^"\\]+`,
  String.raw`(?<=://)[^\s/]+(?=@)`,
  String.raw`(?<=Authorization:\s*\w+\s+)[^\s'"]+`,
];
const PASSWORD = new RegExp(PASSWORD_PATTERNS.join('|'), 'gi');

/** A shorter text would also hide parts of ordinary words. */
const MIN_HIDDEN_LENGTH = 4;

/** A shell command in which each value that looks like a password, by its name or its place, is `<redacted>`. */
export function withoutPasswords(command: string): string {
  return command.replace(PASSWORD, REDACTED);
}

/** A program may repeat its arguments when it fails. */
export function withoutPasswordsOf(command: string, message: string): string {
  return (command.match(PASSWORD) ?? [])
    .map((password) => password.replace(/^(['"])(.*)\1$/s, '$2'))
    .filter((password) => password.length >= MIN_HIDDEN_LENGTH)
    .reduce((text, password) => text.replaceAll(password, REDACTED), message);
}
