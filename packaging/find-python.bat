@echo off
rem Find Python 3.11 or newer and set LTBIAS_PYTHON to it. Used by Start.bat and Test.bat.
rem They pass the arguments on themselves, because CALL would expand each percent sign twice.
rem Each result is tested with IF, since Wine runs both sides of a double ampersand.
set LTBIAS_PYTHON="%~dp0..\.venv\Scripts\python.exe"
call :runs
if %errorlevel%==0 exit /b 0
set LTBIAS_PYTHON=py -3
call :runs
if %errorlevel%==0 exit /b 0
set LTBIAS_PYTHON=python
call :runs
if %errorlevel%==0 exit /b 0
set LTBIAS_PYTHON=python3
call :runs
if %errorlevel%==0 exit /b 0
echo ltbias needs Python 3.11 or newer. Install it from https://www.python.org/downloads/ 1>&2
echo and start again. 1>&2
exit /b 1

:runs
call %LTBIAS_PYTHON% -c "import sys; sys.exit(sys.version_info < (3, 11))" >nul 2>nul
exit /b %errorlevel%
