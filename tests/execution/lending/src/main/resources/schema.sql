create table loan (title varchar(80), days int);
