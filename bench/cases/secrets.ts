// Model-labelled, and written without sight of the detector.
import { DIGITS, Fakes, LOWER, pem, toBase64, UPPER } from './fakes';

export interface SecretCase {
  /** A `variable` can be found only by knowing its `env`, which a scanner of files does not. */
  kind: 'named' | 'url' | 'token' | 'key' | 'variable';
  text: string;
  /** The part of the text that must vanish. */
  secret: string;
  /** The environment in which the text was printed. */
  env?: Record<string, string>;
}

/** A text with `§` where the secret goes, and the secret. */
type Row = [text: string, secret: string];

export function secretCases(): SecretCase[] {
  const fake = new Fakes(20_011);
  const fill = (kind: SecretCase['kind'], rows: Row[]): SecretCase[] =>
    rows.map(([text, secret]) => ({ kind, text: text.replace('§', () => secret), secret }));
  return [
    ...fill('named', inSettings(fake)),
    ...fill('named', inOutput(fake)),
    ...fill('url', inUrls(fake)),
    ...fill('token', tokens(fake)),
    ...fill('key', privateKeys(fake)),
    ...variables(fake),
  ];
}

function inSettings(fake: Fakes): Row[] {
  return [
    ['DB_HOST=db.internal\nDB_PASSWORD=§\nDB_PORT=5432', fake.password(10)],
    ['export SESSION_SECRET="§"', fake.hex(64)],
    ["SMTP_PASS='§'", fake.password(16, '#!')],
    ['JWT_SIGNING_KEY=§', fake.base64(32)],
    ['AWS_SECRET_ACCESS_KEY=§', fake.base64(30)],
    ['ADMIN_PASSWORD=§ # change after launch', `${fake.words(2, '')}${fake.digits(4)}!`],
    ['BACKUP_PASSPHRASE="§"', fake.words(4, ' ')],
    ['DD_API_KEY=§', fake.hex(32)],
    ['TWILIO_AUTH_TOKEN=§', fake.hex(32)],
    ['SECRET_KEY_BASE=§', fake.hex(128)],
    ['production:\n  adapter: postgresql\n  username: shop\n  password: §', fake.password()],
    ['    environment:\n      - MYSQL_ROOT_PASSWORD=§\n      - TZ=UTC', fake.password(12)],
    ['oauth:\n  clientId: web\n  clientSecret: "§"', fake.urlSafe(40)],
    ['kind: Secret\ndata:\n  db-password: §', toBase64(fake.password(16))],
    ['env:\n  - name: REDIS_PASSWORD\n    value: "§"', fake.password(20)],
    ['users:\n- name: deployer\n  user:\n    token: §', fake.alnum(48)],
    ['{"host":"db.internal","user":"app","password":"§"}', fake.password(14, '$')],
    ['{\n  "apiKey": "§",\n  "region": "eu"\n}', fake.uuid()],
    ['{"auths":{"registry.internal":{"auth":"§"}}}', toBase64(`ci:${fake.password(20)}`)],
    ['spring.datasource.username=shop\nspring.datasource.password=§', fake.password(12)],
    ['storePassword=§\nkeyAlias=upload', fake.password(11)],
    ['[default]\nregion = eu-west-1\naws_secret_access_key = §', fake.base64(30)],
    ['[database]\nuser = "app"\npassword = "§"', fake.password(18, '%')],
    ['//registry.internal/:_authToken=§', fake.uuid()],
    ['<server><id>releases</id><password>§</password></server>', fake.password(16)],
    ['machine api.internal login deploy password §', fake.password(20)],
    ['db_master_password = "§"', fake.password(24, '-')],
    ["SECRET_KEY = '§'", fake.password(50, '(*&')],
    ["const client = new Client({ apiKey: '§' });", fake.alnum(32)],
    ["define('DB_PASSWORD', '§');", fake.password(14)],
    ['ENV LICENSE_TOKEN=§', fake.alnum(28)],
  ];
}

function inOutput(fake: Fakes): Row[] {
  return [
    ['./.env.production:7:PAYMENT_WEBHOOK_SECRET=§', fake.alnum(32)],
    ['-CACHE_TTL=60\n+MAILER_API_KEY=§', fake.alnum(30)],
    ['declare -x DEPLOY_TOKEN="§"', fake.urlSafe(26)],
    ['"Env": [\n  "POSTGRES_PASSWORD=§",\n  "LANG=C.UTF-8"\n]', fake.password()],
    ['> GET /v1/orders HTTP/2\n> authorization: Bearer §\n> accept: */*', fake.alnum(40)],
    ['Authorization: Basic §', toBase64(`admin:${fake.password()}`)],
    ['curl -H "X-Api-Key: §" https://api.example.com/v2/items', fake.hex(32)],
    ["curl --header 'Authorization: Token §' https://api.example.com/me", fake.hex(40)],
    ['PRIVATE-TOKEN: §', fake.urlSafe(20)],
    ['< set-cookie: session_token=§; Path=/; HttpOnly', fake.alnum(44)],
    ['+ curl -u deploy:§ https://repo.example.com/upload', fake.password(16)],
    ['+ mysql -h db.internal -u root -p§ shop', fake.password(12)],
    ['+ docker login registry.internal --username ci --password §', fake.password(20)],
    ['app  4121  0.3  node server.js --port=3000 --api-token=§', fake.alnum(32)],
    ['java -Djavax.net.ssl.keyStorePassword=§ -jar app.jar', fake.password(12)],
    ['PGPASSWORD=§ psql -h db.internal -U app', fake.password(15)],
    ['Server=sql.internal,1433;Database=shop;User Id=sa;Password=§;', fake.password(14, '!')],
    ['Driver={ODBC Driver 18};Server=sql.internal;Uid=app;Pwd=§;', fake.password(12)],
    ['AccountName=shopfiles;AccountKey=§;EndpointSuffix=core.windows.net', fake.base64(64)],
    ['connecting with host=db.internal user=app password=§ sslmode=require', fake.password()],
    ['level=debug msg="token refreshed" refresh_token=§ ttl=3600', fake.urlSafe(48)],
    ['{"level":30,"body":"{\\"user\\":\\"ana\\",\\"password\\":\\"§\\"}"}', fake.password(12)],
    ["DEBUG settings: {'user': 'app', 'passwd': '§', 'port': 3306}", fake.password(13)],
    ['"Credentials": {\n  "SessionToken": "§"\n}', fake.base64(210)],
    ['grant_type=client_credentials&client_id=web&client_secret=§&scope=read', fake.alnum(36)],
  ];
}

function inUrls(fake: Fakes): Row[] {
  return [
    ['DATABASE_URL=postgres://app:§@db.internal:5432/shop', fake.password()],
    ['Error: connect ECONNREFUSED redis://:§@cache.internal:6379/0', fake.password(24)],
    ['mongodb+srv://reader:§@cluster0.example.net/shop?w=majority', fake.password(16, '%40')],
    ['broker: amqps://worker:§@mq.internal/jobs', fake.password(14, '!$')],
    ['mysql://root:§@127.0.0.1/shop', fake.password(14, '*(=')],
    ['origin\thttps://ana:§@git.example.com/shop.git (fetch)', fake.alnum(20)],
    ['HTTPS_PROXY=http://ana.b:§@proxy.internal:3128', fake.of(LOWER, 7)],
    ['Looking in indexes: https://ci:§@pypi.internal/simple', fake.password(18, '~.')],
    ['smtp://mail%40example.com:§@smtp.example.com:587', fake.password(12, '+')],
    ['jdbc:postgresql://db.internal/shop?user=app&password=§&ssl=true', fake.password()],
    ['10.0.0.7 - - "GET /v1/feed?access_token=§&page=2 HTTP/1.1" 200', fake.alnum(40)],
    [
      'https://shop.blob.core.windows.net/a/b.zip?sv=2022-11-02&sp=r&sig=§',
      encodeURIComponent(fake.base64(32)),
    ],
  ];
}

/** No name stands beside these, so only their form gives them away. */
function tokens(fake: Fakes): Row[] {
  const settings = ['§', 'Request failed with 401 for §', "args: [ '§' ]", 'using § (cached)'];
  const slackIds = `${fake.digits(12)}-${fake.digits(13)}`;
  const made = [
    `AKIA${fake.of(`${UPPER}234567`, 16)}`,
    `ghp_${fake.alnum(36)}`,
    `gho_${fake.alnum(36)}`,
    `ghs_${fake.alnum(36)}`,
    `github_pat_11${fake.alnum(20)}_${fake.alnum(59)}`,
    `glpat-${fake.urlSafe(20)}`,
    `npm_${fake.alnum(36)}`,
    `pypi-${toBase64('\x02\x01\x08pypi.org\x02')}${fake.urlSafe(150)}`,
    `rubygems_${fake.hex(48)}`,
    `dckr_pat_${fake.urlSafe(27)}`,
    `sk-ant-api03-${fake.urlSafe(93)}AA`,
    `sk-proj-${fake.urlSafe(74)}${toBase64('OpenAI')}${fake.urlSafe(74)}`,
    `sk-or-v1-${fake.hex(64)}`,
    `hf_${fake.of(LOWER + UPPER, 34)}`,
    `gsk_${fake.alnum(52)}`,
    `r8_${fake.alnum(37)}`,
    `AIzaSy${fake.urlSafe(33)}`,
    `ya29.${fake.urlSafe(160)}`,
    `GOCSPX-${fake.urlSafe(28)}`,
    `xoxb-${slackIds}-${fake.alnum(24)}`,
    `xoxp-${fake.digits(12)}-${slackIds}-${fake.hex(32)}`,
    `sk_live_${fake.alnum(99)}`,
    `rk_live_${fake.alnum(24)}`,
    `whsec_${fake.alnum(32)}`,
    `SG.${fake.urlSafe(22)}.${fake.urlSafe(43)}`,
    `shpat_${fake.hex(32)}`,
    `dop_v1_${fake.hex(64)}`,
    `hvs.${fake.urlSafe(95)}`,
    `dapi${fake.hex(32)}`,
    `lin_api_${fake.alnum(40)}`,
    `glsa_${fake.alnum(32)}_${fake.hex(8)}`,
    `sbp_${fake.hex(40)}`,
    fake.jwt(),
  ];
  const slackId = (letter: string): string => `${letter}0${fake.of(UPPER + DIGITS, 9)}`;
  return [
    ...made.map((token, n): Row => [settings[n % settings.length] ?? '§', token]),
    [`POST https://hooks.slack.com/services/${slackId('T')}/${slackId('B')}/§`, fake.alnum(24)],
    [`POST https://discord.com/api/webhooks/${fake.digits(19)}/§`, fake.urlSafe(68)],
    [`GET https://api.telegram.org/bot${fake.digits(10)}:§/getMe`, `AA${fake.urlSafe(33)}`],
  ];
}

function privateKeys(fake: Fakes): Row[] {
  const block = (kind: string): string => pem(`${kind}PRIVATE KEY`, '§');
  return [
    [block('RSA '), fake.pemBody()],
    [block('OPENSSH '), fake.pemBody(toBase64('openssh-key-v1\0'))],
    [`Loaded signer:\n${block('EC ')}\nListening on 8443`, fake.pemBody('MHcC')],
    [
      JSON.stringify({ type: 'service_account', private_key: `${block('')}\n` }),
      fake.pemBody().replaceAll('\n', '\\n'),
    ],
    [
      '# created: 2025-03-02\n§',
      `AGE-SECRET-KEY-1${fake.of('QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L', 58)}`,
    ],
  ];
}

function variables(fake: Fakes): SecretCase[] {
  const printed = (name: string, value: string, text: string, secret = value): SecretCase => ({
    kind: 'variable',
    text: text.replace('§', () => secret),
    secret,
    env: { [name]: value },
  });
  const encoded = (name: string, text: string, encode: (value: string) => string): SecretCase => {
    const value = fake.password(18, '/@&');
    return printed(name, value, text, encode(value));
  };
  return [
    printed('DB_PASSWORD', fake.password(12), '§'),
    printed('DEPLOY_TOKEN', fake.hex(40), '+ ./release.sh staging §'),
    printed('MAPS_API_KEY', fake.uuid(), 'Error: "§" is not valid for this project'),
    printed('COOKIE_SECRET', fake.base64(32), 'signing with §, rotating in 30 days'),
    printed('SMTP_PASS', fake.password(16, '$.*'), "login('mailer', '§') failed"),
    printed('VAULT_PASSPHRASE', fake.words(4, '-'), 'unlocking with §'),
    encoded('REGISTRY_PASSWORD', '§', toBase64),
    encoded('SERVICE_TOKEN', 'piped: §', (value) => toBase64(`${value}\n`).slice(0, 24)),
    encoded('CLIENT_SECRET', 'GET /callback?c=§ 302', encodeURIComponent),
    encoded('PROXY_PASSWORD', 'sent §', (value) => toBase64(`ci:${value}`).slice(4)),
  ];
}
