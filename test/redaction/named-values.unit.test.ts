import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Re2 } from '../../src/redaction/re2';
import { Redactor } from '../../src/redaction/redactor';
import { generated, inPieces } from '../support/secrets';
import { search } from '../support/search';

const redactor = new Redactor({ patterns: [], builtIn: true }, new Re2());
const key = generated(24);

/** `§` stands for the secret. */
const PLACES = [
  'DB_PASSWORD=§',
  'export API_TOKEN="§" # for CI',
  "JWT_SECRET='§'",
  'SECRET_KEY_BASE=§',
  'OPENAI_KEY=§',
  "SECRET_KEY = config('SECRET_KEY', default='§')",
  "parser.add_argument('--password', type=str, default='§')",
  "    api_key: str = Field(default='§')",
  "password = SecretStr('§')",
  'GITHUB_TOKEN_CI=§',
  '+SMTP_PASS=§',
  'config/.env:3:DB_PASSWORD=§',
  '     3\tDB_PASSWORD=§',
  'docker run -e MYSQL_ROOT_PASSWORD=§ mysql',
  'ENV NPM_TOKEN §',
  '    - POSTGRES_PASSWORD=§',
  'db:\n  password: §\n  port: 5432',
  'client_secret: |\n  §\nnext: 1',
  '- name: DB_PASSWORD\n  value: "§"',
  '{"name":"API_KEY","value":"§"}',
  '{"user":"app","password":"§","port":1}',
  String.raw`{"body":"{\"accessToken\":\"§\"}"}`,
  String.raw`{"out":"A=1\nDB_PASSWORD=§\nB=2"}`,
  'spring.datasource.password=§',
  'aws_secret_access_key = §',
  '//registry.npmjs.org/:_authToken=§',
  '<password>§</password>',
  '<add key="ApiKey" value="§" />',
  'variable "db_password" {\n  type = string\n  default = "§"\n}',
  'X-Api-Key: §',
  'curl -H "authorization: Token §" https://example.com',
  'Authorization: Basic §',
  '{"Authorization": "Basic §"}',
  'Cookie: theme=dark; sid=§; lang=en',
  'Server=db;User Id=sa;Password=§;Encrypt=true',
  'AccountName=files;AccountKey=§;EndpointSuffix=core.windows.net',
  'host=db user=app password=§ dbname=app',
  'GET /items?access_token=§&page=2 HTTP/1.1',
  'https://files.example.com/a?sv=2024&sig=§',
  'deploy --token § --yes',
  'deploy --password=§ --yes',
  'java -Ddb.password=§ -jar app.jar',
  'mysql -u root -p§ app',
  'curl -s -u admin:§ https://example.com',
  'docker login -u ci -p § registry.example.com',
  'machine example.com login ci password §',
  "CREATE USER app WITH PASSWORD '§';",
  "CREATE USER app IDENTIFIED BY '§';",
  "const apiKey = '§';",
  'const password: string = "§";',
  "define('DB_PASSWORD', '§');",
  "'secret' => '§',",
  "process.env.SESSION_SECRET || '§'",
  'API key: §',
  'the password is §.',
];

const ORDINARY = [
  'o.key=r.C0.ESC+r.C0.ESC',
  "credential.getToken('499b84ac-1321-427f-aa17/.default')",
  "parser.add_argument('--build', default='x86-64-k3J9xQ2mPz')",
  'const password = await ask()',
  'token: string',
  '  password: string;',
  '  password?: Secret<string>,',
  '    password=password,',
  '  password: hashedPassword',
  'password = os.environ["DB_PASSWORD"]',
  'self.token = tokens[i + 1]',
  'const token = sha256(input);',
  'apiKey: process.env.OPENAI_API_KEY,',
  'PASSWORD=${DB_PASSWORD}',
  'PASSWORD=$DB_PASSWORD',
  'TOKEN=$(cat token.txt)',
  'token: ${{ secrets.GITHUB_TOKEN }}',
  'password: "{{ vault_password }}"',
  'API_KEY=<your key>',
  'API_KEY=your-api-key-here',
  'PASSWORD=',
  'PASSWORD=********',
  'PASSWORD=[REDACTED]',
  'PASSWORD_FILE=/run/secrets/db',
  'PASSWORD_MIN_LENGTH=12',
  'TOKEN_URL=https://example.com/oauth2/token',
  'PWD=/home/dev/app2',
  'max_tokens: 40960000',
  '"password": "Enter your password"',
  "const TOKEN_HEADER = 'x-access-token';",
  'url + "?token=" + token + "&page=" + page',
  'credentials: "same-origin"',
  'Invalid password: must have 8 characters',
  '--- PASS: TestBase64Of2Bytes (0.00s)',
  'Use --password to give it, or --token TOKEN.',
  'this.flowKey=!1,this.flowLevel+=1,{tokenStart:n}=t;b(t,e,67174409)',
  '"@octokit/auth-token": "^4.0.0",',
  `"integrity": "sha512-${generated(86)}==",`,
  `commit ${generated(40, '0123456789abcdef')}`,
  `key: ${generated(32, '0123456789abcdef')}`,
  `publicKey: "${generated(44)}"`,
  `nextPageToken: "${generated(44)}"`,
  'postgres://app:${DB_PASSWORD}@db/app',
  'http://localhost:3000?email=a@example.com',
  "['http://localhost:3000','me@example.com']",
  'git+ssh://git@github.com:org/repo@v1',
  'class="sk-fading-circle-container"',
  'Authorization: Bearer YOUR_ACCESS_TOKEN_HERE',
  'docker run mysql -p3306:3306',
];

test.each(PLACES)('the value is hidden and the rest stays: %s', (place) => {
  expect(redactor.redact(place.replace('§', key))).toBe(place.replace('§', '[REDACTED]'));
});

test.each([
  'DB_PASSWORD=§',
  '  password: §',
  '"password": "§"',
  'db.password=§',
  '--password=§ -v',
])('a password that a person chose is hidden in %s', (place) => {
  const chosen = [
    ['hunter', '2'],
    ['sword', 'fish'],
    ['Tr0ub', '4dor&3'],
    ['8675', '309'],
    ['Sommer', '2024!'],
  ];
  for (const password of chosen.map((halves) => halves.join('')))
    expect(redactor.redact(place.replace('§', password))).toBe(place.replace('§', '[REDACTED]'));
});

test.each(ORDINARY)('unchanged: %s', (text) => {
  expect(redactor.redact(text)).toBe(text);
});

test.each([..."!$&'()*+,;=:@~._-#?/", '%2F', 'é'])(
  'a password with %s is hidden in a URL',
  (mark) => {
    const url = `amqp://o'neil+ci:${key.slice(0, 5)}${mark}${key.slice(5, 12)}@queue:5672/a@b`;
    expect(redactor.redact(url.replace("o'neil", mark === '/' ? 'ci' : "o'neil"))).toBe(
      'amqp://[REDACTED]@queue:5672/a@b',
    );
  },
);

test('a value that is longer than the view is hidden to its end, up to the limit', () => {
  const text = (length) => `{"token":"${generated(length)}"} next`;
  expect(inPieces(redactor, text(5000), [333])).toBe('{"token":"[REDACTED]"} next');
  expect(inPieces(redactor, text(70_000), [4096])).toMatch(/^\{"\[REDACTED\]\n.*longer than 64 KB/);
});

test('where the text is cut makes no difference, and a second pass changes nothing more', () => {
  const value = fc.constantFrom(
    key,
    generated(700),
    `ghp_${generated(36)}`,
    `a://b:${key}@c`,
    '😀',
  );
  const filled = fc.tuple(fc.constantFrom(...PLACES), value).map(([at, it]) => at.replace('§', it));
  const line = fc.oneof(filled, fc.constantFrom(...ORDINARY), value);
  const gap = fc.constantFrom('\n', '\r\n', ' ', '', '\t', ' '.repeat(300));
  const text = fc.array(fc.tuple(line, gap), { maxLength: 12 }).map((all) => all.flat().join(''));
  const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(text, sizes, (whole, cuts) => {
      expect(inPieces(redactor, whole, cuts)).toBe(redactor.redact(whole));
    }),
    search(200),
  );
  const once = redactor.redact(PLACES.join('\n').replaceAll('§', key));
  expect(redactor.redact(once)).toBe(once);
});
